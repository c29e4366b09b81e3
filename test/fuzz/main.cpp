#include <cstdint>
#include <cstdlib>

#include "test/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const kName = std::getenv("PODBERTH_FUZZ_TARGET");
  static const auto kTarget = podberth::fuzzTargets().at(kName != nullptr ? kName : "yaml");
  kTarget({reinterpret_cast<const char*>(data), size});
  return 0;
}
