#pragma once

#include <string>
#include <vector>

#include "lint/fix/repairs.h"

namespace podberth {

// A kustomize component that holds the repairs as JSON patches. It is one file, so that it is replaced atomically.
struct Component {
  std::string text;
  std::size_t kept = 0;  // patches carried over from `existing`
  // A kustomization applies its components before its own patches, names and namespace. These ones change the objects
  // in a way that the patches depend on, so the component works only in a kustomization above them.
  Strings mustBeAbove;
};

// `existing` is the component's file from an earlier run, or null. Its patches for other objects are kept, since
// input that was rendered with them in place no longer shows the need. Throws InputError.
Component componentFor(const std::vector<Repair>& repairs, const LoadedObjects& loaded, const Setup& setup,
                       const SourcePtr& existing);

}  // namespace podberth
