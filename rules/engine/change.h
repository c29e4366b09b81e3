#pragma once

#include <cstdint>
#include <vector>

#include "rules/document/path.h"

namespace podberth {

// The net effect of edits on one place of the original tree. Every rendering of a fix starts from these, which is
// why the renderings agree. The pointers lead into the two trees that were compared.
struct Change {
  enum class Op : std::uint8_t { Add, Replace, Remove };

  Op op;
  Path path;            // for JSON Patch: right when the changes are applied in order
  const Value* parent;  // in the original
  const Value* before;  // null for Add
  const Value* after;   // null for Remove
  bool shared;          // the text here, or around it, also serves another place
};

// In document order: a collection's own additions come after any change inside it.
std::vector<Change> changesBetween(const Value& original, const Value& edited);
// RFC 6902.
Value toJsonPatch(const std::vector<Change>& changes);

}  // namespace podberth
