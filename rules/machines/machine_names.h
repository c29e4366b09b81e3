#pragma once

#include <optional>
#include <string_view>

#include "rules/machines/machine_types.h"

namespace podberth {

// What the name of a machine type, in lower case, says of its size. It knows the common families.
std::optional<Machine> machineByName(std::string_view name);

}  // namespace podberth
