#pragma once

#include <vector>

#include "lint/input/corpus.h"

namespace podberth {

// Objects that are deployed together, and so may see each other.
struct Scope {
  std::vector<Object*> objects;
  std::vector<Object*> subjects;  // those to judge here; a workload is a subject of one scope only
};

// Each rendered folder is a scope. Plain files are one, unless two of them define the same object: then the folders
// or files that set those two apart are separate environments, each of which also sees the files outside them.
std::vector<Scope> scopesOf(const Corpus& corpus);

}  // namespace podberth
