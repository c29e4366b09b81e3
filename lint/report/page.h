#pragma once

#include <functional>
#include <string_view>

#include "lint/io/terminal.h"
#include "rules/document/value.h"

namespace podberth {

// Writes the self-contained page of this name: its HTML, the shared style, the data, and its script. The data is one
// JSON value, which `writeData` writes through its argument, in as many pieces as it likes.
void writePage(std::string_view name,
               const std::function<void(const std::function<void(std::string_view)>&)>& writeData, const Terminal& out);

}  // namespace podberth
