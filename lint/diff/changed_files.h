#pragma once

#include <functional>
#include <optional>
#include "lint/diff/outline.h"
#include "lint/io/paths.h"

namespace podberth {

// A setting that a change adds, removes or alters.
struct ChangedLine {
  std::optional<Setting> before;
  std::optional<Setting> now;
  std::uint32_t line = 1;  // in today's file; for a removal, near where it was
  bool mayBear = false;    // on placement

  const Setting& setting() const { return now ? *now : *before; }
};

struct ChangedFile {
  enum class Status : std::uint8_t { Added, Modified, Deleted };

  std::string name;  // from the top of either version
  Status status = Status::Modified;
  std::vector<ChangedLine> lines;
  bool isReordered = false;      // its lines have only swapped values
  std::int64_t moreIgnores = 0;  // comments and annotations that silence a rule
};
using ChangedFiles = std::vector<ChangedFile>;
using FileVisitor = std::function<void(const fs::path&, std::string_view)>;

// Compares two folders, and shows `visit` each of today's files with its bytes.
// What git ignores in `now` counts only if `before` has it too.
ChangedFiles changedFiles(const fs::path& before, const fs::path& now, const FileVisitor& visit);

}  // namespace podberth
