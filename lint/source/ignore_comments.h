#pragma once

#include <vector>

#include "rules/document/path.h"
#include "rules/model/object.h"

namespace podberth {

// The `# podberth: ignore RULE` comments of a document, with scopes from the document's root. One covers whatever
// starts on its line or, if it has the line to itself, on the next.
std::vector<Ignore> ignoreComments(const Chunk& chunk, const Value& document);
// Those that concern the object at `path`, with scopes from that object. One on its header covers all of it.
std::vector<Ignore> ignoresFor(const std::vector<Ignore>& all, const Path& path);

}  // namespace podberth
