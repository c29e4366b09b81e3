#pragma once

#include "lint/io/paths.h"

namespace podberth {

// A private temporary folder, which is removed with all that it holds. Throws InputError.
class Scratch {
 public:
  explicit Scratch(const fs::path& parent = {});
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const fs::path& path() const { return path_; }
  // Makes any folders on the way, and returns the whole path.
  std::string write(const fs::path& name, std::string_view bytes) const;

 private:
  fs::path path_;
};

}  // namespace podberth
