#pragma once

#include "lint/fix/repairs.h"
#include "lint/source/source_map.h"

namespace podberth {

// The same repair, made to the resource file that a kustomization built the object from. Empty if that file is not
// known, or if the object as written there needs another.
std::optional<Repair> inResourceFile(const Repair& repair, SourceMap& sources, const LoadedObjects& loaded,
                                     const Setup& setup);

// Moves the repairs of rendered objects to the resource files that they came from, where that gives the same result
// in every overlay. The rest are left alone, with a note in `declined`.
std::vector<Repair> traceToSources(std::vector<Repair> repairs, const LoadedObjects& loaded, const Setup& setup,
                                   const NamedPaths& named, std::vector<InputError>& declined);

}  // namespace podberth
