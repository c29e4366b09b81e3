#include "lint/discovery/discovery.h"

namespace podberth {

void Discovery::narrowTo(const Changes& named) {
  changes = named;
  for (Input& input : inputs) input.reported = named.touch(input);
  for (auto& [reason, paths] : skipped)
    std::erase_if(paths, [&](const std::string& path) { return !named.reachInto(path) && !named.cover(path); });
  std::erase_if(unseen, [&](const UnjudgedSource& one) { return !named.cover(std::string(one.what.location.file())); });
}

}  // namespace podberth
