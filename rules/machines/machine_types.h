#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "rules/model/provider.h"

namespace podberth {

struct Machine {
  std::int64_t cpus = 0;
  std::int64_t mebibytes = 0;
  bool arm = false;
  std::string_view device;   // the resource as which its accelerators are offered, if it has any
  std::int64_t devices = 0;  // 0 beside a device if their number is not known
  std::string_view model;
  Provider cloud = Provider::None;  // named after its Kubernetes service
  std::string_view name;            // empty if the table lacks it
  // These two follow from the network interfaces of an AWS machine.
  std::int64_t mostPods = 0;
  std::int64_t addressesPerInterface = 0;
};

// The nominal size of an AWS, Azure or Google machine type: from the table, or else from its name.
std::optional<Machine> machineOf(std::string_view type);
// All that the table has.
std::vector<Machine> machinesOf(Provider cloud);

}  // namespace podberth
