#include <gtest/gtest.h>

#include <filesystem>

#include "test/fuzz/targets.h"
#include "webhook/support/files.h"

namespace podberth {
namespace {

TEST(FuzzInputs, SeedsAndPastCrashesBreakNoPromise) {
  for (const auto& [name, target] : fuzzTargets()) {
    int count = 0;
    for (const auto& file : std::filesystem::directory_iterator(std::filesystem::path(FUZZ_INPUTS) / name)) {
      EXPECT_NO_THROW(target(readWholeFile(file.path()))) << file.path();
      ++count;
    }
    EXPECT_GT(count, 0) << name;
  }
}

}  // namespace
}  // namespace podberth
