#pragma once

#include <set>
#include "lint/source/input.h"

namespace podberth {

// The paths that a run reports on, when it reads more than those.
class Changes {
 public:
  // Everything.
  Changes() = default;
  // `inputs` are the titles of inputs that count as touched, whatever their files.
  explicit Changes(const Strings& paths, std::set<std::string> inputs = {});

  bool areEverything() const { return everything_; }
  // Whether the file or folder is one of them, or lies in one.
  bool cover(const std::string& path) const;
  // Whether one of them is the folder, or lies in it.
  bool reachInto(const std::string& folder) const;
  // Whether any of the input's own files is among them.
  bool touch(const Input& input) const;

 private:
  bool everything_ = true;
  std::set<std::string> identities_;
  std::set<std::string> inputs_;
};

}  // namespace podberth
