#include "rules/engine/change.h"

#include <algorithm>

namespace podberth {
namespace {

class Comparison {
 public:
  std::vector<Change> changes;

  void children(const Value& before, const Value& after, const Path& path, bool shared) {
    shared = shared || before.shared;
    if (before.isMap()) {
      members(before, after, path, shared);
    } else {
      items(before, after, path, shared);
    }
  }

 private:
  void differing(const Value& parent, const Value& before, const Value& after, const Path& path, bool shared) {
    if (before.kind == after.kind && before.isCollection()) {
      children(before, after, path, shared);
    } else {
      changes.push_back({Change::Op::Replace, path, &parent, &before, &after, shared || before.shared});
    }
  }

  void members(const Value& before, const Value& after, const Path& path, bool shared) {
    for (std::size_t i = 0; i < before.children.size(); ++i) {
      const Value& old = before.children[i];
      const bool inPlace = i < after.children.size() && after.children[i].key == old.key;
      const Value* now = inPlace ? &after.children[i] : after.find(old.key);
      if (now == nullptr) {
        changes.push_back({Change::Op::Remove, path / old.key, &before, &old, nullptr, shared || old.shared});
      } else if (!sameValue(old, *now)) {
        differing(before, old, *now, path / old.key, shared);
      }
    }
    for (std::size_t i = 0; i < after.children.size(); ++i) {
      const Value& now = after.children[i];
      const bool inPlace = i < before.children.size() && before.children[i].key == now.key;
      if (!inPlace && !before.has(now.key))
        changes.push_back({Change::Op::Add, path / now.key, &before, nullptr, &now, shared});
    }
  }

  // Edits never reorder a list: an item is kept, changed or removed, and new ones go last.
  void items(const Value& before, const Value& after, const Path& path, bool shared) {
    // Looking further for an item would make a long list of changed ones cost its square.
    constexpr std::size_t kMostReplaced = 64;
    std::size_t next = 0;
    for (std::size_t at = 0; at < before.children.size();) {
      const std::span<const Value> rest = std::span(before.children).subspan(at);
      const Value* now = next < after.children.size() ? &after.children[next] : nullptr;
      const std::size_t surplus = rest.size() - std::min(rest.size(), after.children.size() - next);
      const std::span<const Value> near = rest.first(std::min(rest.size(), surplus + kMostReplaced));
      const auto kept =
          std::ranges::find_if(near, [now](const Value& item) { return now != nullptr && sameValue(item, *now); });
      if (now != nullptr && kept == near.end()) {
        differing(before, before.children[at++], *now, path / next++, shared);
        continue;
      }
      for (const Value& old : std::span(near.begin(), kept)) {
        changes.push_back({Change::Op::Remove, path / next, &before, &old, nullptr, shared || old.shared});
        ++at;
      }
      if (now != nullptr) {
        ++at;
        ++next;
      }
    }
    for (; next < after.children.size(); ++next) {
      changes.push_back({Change::Op::Add, path / "-", &before, nullptr, &after.children[next], shared});
    }
  }
};

}  // namespace

std::vector<Change> changesBetween(const Value& original, const Value& edited) {
  Comparison comparison;
  comparison.children(original, edited, Path(), false);
  return std::move(comparison.changes);
}

Value toJsonPatch(const std::vector<Change>& changes) {
  Value patch = Value::list();
  for (const Change& change : changes) {
    // `add` also overwrites a member, and unlike `replace` does not mind if a null was dropped on the way.
    const bool adds = change.op == Change::Op::Add || (change.before->isNull() && change.parent->isMap());
    const char* op = adds ? "add" : "replace";
    Value& step = patch.append(
        Value::map({{"op", change.op == Change::Op::Remove ? "remove" : op}, {"path", change.path.pointer()}}));
    if (change.after != nullptr) step.set("value", *change.after);
  }
  return patch;
}

}  // namespace podberth
