#include "rules/engine/edit.h"

#include <algorithm>
#include <utility>

namespace podberth {
namespace {

bool canApply(const Edit& edit, const Value& root) {
  const Field reached = nearestField(root, edit.path);
  if (reached.path() != edit.path) return edit.op != Edit::Op::Remove && (reached->isMap() || reached->isNull());
  return edit.op != Edit::Op::Append || reached->isList() || reached->isNull();
}

void become(Value& entry, Value value) {
  value.key = std::move(entry.key);
  entry = std::move(value);
}

Value& reachOrCreate(Value& root, const Path& path) {
  Value* value = &root;
  for (const std::string& step : path.steps()) {
    if (value->isNull()) become(*value, Value::map());
    const Value* child = childAt(*value, step);
    value = child != nullptr ? const_cast<Value*>(child) : &value->set(step, Value());
  }
  return *value;
}

// Returns whether the parent is left empty.
bool erase(Value& root, const Path& path) {
  Value& parent = reachOrCreate(root, path.parent());
  if (const Value* child = childAt(parent, path.steps().back())) {
    parent.children.erase(parent.children.begin() + (child - parent.children.data()));
  }
  return parent.children.empty();
}

}  // namespace

bool applyEdits(const Edits& edits, Value& root) {
  if (!std::ranges::all_of(edits, [&](const Edit& edit) { return canApply(edit, root); })) return false;
  for (const Edit& edit : edits) {
    if (edit.op == Edit::Op::Remove) {
      if (erase(root, edit.path) && !edit.path.parent().isRoot()) erase(root, edit.path.parent());
      continue;
    }
    Value& target = reachOrCreate(root, edit.path);
    if (edit.op == Edit::Op::Set) {
      become(target, edit.value);
    } else {
      if (target.isNull()) become(target, Value::list());
      target.append(edit.value);
    }
  }
  return true;
}

}  // namespace podberth
