#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

namespace podberth {

// What limits the work. Work that mostly waits for another machine is worth more threads than there are cores.
enum class Bound : std::uint8_t { ByCores, ByWaiting };

// Calls `work` for each index, on all cores, and rethrows the first exception. If that takes long and standard error
// is a terminal, it shows progress there: "reading 120 of 4000 documents".
void forEachInParallel(std::size_t count, std::string_view verb, std::string_view noun,
                       const std::function<void(std::size_t)>& work, Bound bound = Bound::ByCores);

}  // namespace podberth
