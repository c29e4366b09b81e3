#include "rules/engine/edit.h"

#include <algorithm>
#include <utility>

namespace podberth {
namespace {

bool canApply(const Edit& edit, const Node& root) {
  const Field reached = nearestField(root, edit.path);
  if (reached.path() != edit.path) return edit.op != Edit::Op::Remove && (reached->isMap() || reached->isNull());
  return edit.op != Edit::Op::Append || reached->isList() || reached->isNull();
}

void become(Node& node, Node value) {
  value.key = std::move(node.key);
  node = std::move(value);
}

Node& reachOrCreate(Node& root, const Path& path) {
  Node* node = &root;
  for (const std::string& step : path.steps()) {
    if (node->isNull()) become(*node, Node::map());
    const Node* child = childAt(*node, step);
    node = child != nullptr ? const_cast<Node*>(child) : &node->set(step, Node());
  }
  return *node;
}

// Returns whether the parent is left empty.
bool erase(Node& root, const Path& path) {
  Node& parent = reachOrCreate(root, path.parent());
  if (const Node* child = childAt(parent, path.steps().back())) {
    parent.children.erase(parent.children.begin() + (child - parent.children.data()));
  }
  return parent.children.empty();
}

}  // namespace

bool applyEdits(const Edits& edits, Node& root) {
  if (!std::ranges::all_of(edits, [&](const Edit& edit) { return canApply(edit, root); })) return false;
  for (const Edit& edit : edits) {
    if (edit.op == Edit::Op::Remove) {
      if (erase(root, edit.path) && !edit.path.parent().isRoot()) erase(root, edit.path.parent());
      continue;
    }
    Node& target = reachOrCreate(root, edit.path);
    if (edit.op == Edit::Op::Set) {
      become(target, edit.value);
    } else {
      if (target.isNull()) become(target, Node::list());
      target.append(edit.value);
    }
  }
  return true;
}

}  // namespace podberth
