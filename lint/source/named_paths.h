#pragma once

#include <set>
#include <string>

#include "lint/io/paths.h"
#include "lint/source/options.h"

namespace podberth {

// What a path of the command line stands for. Chart.yaml and kustomization.yaml stand for their folder.
fs::path meantBy(const std::string& named, const InputOptions& options);

// The paths of the command line, resolved once: pre-commit may name thousands.
class NamedPaths {
 public:
  explicit NamedPaths(const InputOptions& options);

  // Whether one of them is this file, or a folder above it.
  bool hold(const fs::path& file) const;

  // The same, for what the file is once links are followed.
  bool holdTarget(const fs::path& file) const;

 private:
  std::set<std::string> identities_;
  std::set<std::string> asWritten_;  // for a link in a named folder that leads out of it
};

}  // namespace podberth
