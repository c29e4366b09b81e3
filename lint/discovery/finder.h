#pragma once

#include <set>
#include "lint/discovery/discovery.h"
#include "lint/io/paths.h"
#include "lint/source/setup.h"

namespace podberth {

// The state of a walk through folders. The sets hold identities.
struct Walk {
  const Setup& setup;
  Discovery found;
  std::set<std::string> seen;
  std::set<std::string> namedFolders;
  std::set<std::string> mustRender;  // named by their Chart.yaml or kustomization.yaml
};

// Picks out what one tool renders, while folders are walked.
class Finder {
 public:
  virtual ~Finder() = default;

  // Returns true if it stands for all that the folder holds, which is then not walked.
  virtual bool enter(const fs::path& /*folder*/, const std::string& /*identity*/, Walk& /*walk*/) { return false; }
  // Whether a file of this name may be its own, although it is no YAML or JSON.
  virtual bool wants(const std::string& /*name*/) const { return false; }
  // Returns true if the file is its own, and so no plain manifest.
  virtual bool take(const std::string& /*path*/, Walk& /*walk*/) { return false; }
  // The same, for a file that the command line or an environment names.
  virtual bool takeNamed(const std::string& /*path*/, Walk& /*walk*/) { return false; }
  virtual void finish(Walk& /*walk*/) {}
};

}  // namespace podberth
