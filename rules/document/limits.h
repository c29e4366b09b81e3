#pragma once

#include <cstddef>

// What one document may cost. docs/limits.md gives the reasons.
namespace podberth::limits {

inline constexpr std::size_t kMebibyte = std::size_t{1} << 20;
inline constexpr std::size_t kDocumentBytes = 64 * kMebibyte;
inline constexpr int kDepth = 256;
inline constexpr std::size_t kValues = 2'000'000;
inline constexpr std::size_t kAliasedValues = 250'000;
inline constexpr std::size_t kAliasedBytes = 16 * kMebibyte;
inline constexpr std::size_t kPatternBytes = 1024;
// A List above this size is read item by item, so that a cluster dump never becomes one tree.
inline constexpr std::size_t kWholeListBytes = 4 * kMebibyte;

}  // namespace podberth::limits
