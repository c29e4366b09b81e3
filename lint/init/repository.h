#pragma once

#include <set>
#include "lint/source/setup.h"

namespace podberth {

// The files of a repository that `init` goes by. Paths are as the user would name them, and in order.
struct Repository {
  // A YAML or JSON file outside any chart, a chart, or a kustomization.
  struct Part {
    enum class Kind : std::uint8_t { Manifests, Values, Chart, Kustomization };

    Kind kind;
    std::string path;
    std::string text;  // of a chart, its values; of a kustomization, all that it is built from
    bool mayMakePods = false;
    Strings uses;  // the bases and files of a kustomization
  };

  // Empty if it cannot be read.
  std::string textOf(const std::string& file) const;

  Boundary boundary;
  std::vector<Part> parts;
  std::set<std::string> terraformFolders;
  Strings variableFiles;
  Strings jsonnetFiles;
  Strings fixtures;                 // folders of test data, which are left out of the rest
  std::set<std::string> installed;  // the paths that Flux and Argo CD objects name
};

Repository readRepository(const Strings& paths, const Boundary& boundary);

// The words of a name or a path in lower case, with one spelling for each stage: "production" is "prod".
std::set<std::string> wordsOf(std::string_view name);
// "prod", "staging" or the like, if exactly one of the words is a stage.
std::string stageOf(const std::set<std::string>& words);

}  // namespace podberth
