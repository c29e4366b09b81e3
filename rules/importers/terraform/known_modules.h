#pragma once

#include "rules/document/value.h"

namespace podberth {

// Whether podberth knows which resources a module of that source makes.
bool isKnownModule(std::string_view source);
// What a call of a well-known module makes, in the terms of plain resources.
std::vector<Value> resourcesOfModule(const std::string& source, const Value& inputs);

}  // namespace podberth
