#pragma once

#include <cstdint>
#include <vector>

#include "rules/document/path.h"

namespace podberth {

// One step of a fix. Set and Append create whatever parents are missing; Remove takes an emptied parent with it.
struct Edit {
  enum class Op : std::uint8_t { Set, Append, Remove };

  Op op;
  Path path;
  Value value;

  static Edit set(Path path, Value value) { return {Op::Set, std::move(path), std::move(value)}; }
  static Edit append(Path list, Value item) { return {Op::Append, std::move(list), std::move(item)}; }
  static Edit remove(Path path) { return {Op::Remove, std::move(path)}; }
};
using Edits = std::vector<Edit>;

// All or none: false, with `root` untouched, if something of the wrong kind is in the way.
bool applyEdits(const Edits& edits, Value& root);

}  // namespace podberth
