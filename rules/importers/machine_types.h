#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace podberth {

struct Machine {
  std::int64_t cpus = 0;
  std::int64_t mebibytes = 0;
  bool arm = false;
  bool hasGpus = false;
};

// The raw size of an Azure, AWS or Google machine type of a common family, from its name.
std::optional<Machine> machineOf(std::string_view type);

}  // namespace podberth
