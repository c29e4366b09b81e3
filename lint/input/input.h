#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "lint/input/recipe.h"
#include "rules/document/source.h"
#include "rules/document/text.h"

namespace podberth {

// One file, stream, folder that a tool renders, or kind of object in a live cluster.
struct Input {
  enum class Kind : std::uint8_t { File, StandardInput, Chart, Kustomization, Cluster };

  Kind kind = Kind::File;
  std::string path;
  bool found = false;       // met in a folder, so it may well be no manifest
  bool reported = true;     // false for what is read only as context
  Strings resourceFiles;    // of a kustomization and its bases
  Strings otherFiles;       // their patches, generator inputs and kustomization files
  Strings values;           // of a chart, from the policy
  SourcePtr source;         // set once it is read or rendered
  Strings folders;          // a kustomization's bases and components, or a chart's file:// dependencies
  std::string inNamespace;  // of its objects that name none
  HelmRecipe helm;
  KustomizeRecipe kustomize;
  bool isDeclared = false;       // by the policy's `charts`
  ManifestPtr deployer;          // the HelmRelease or the like that installs it
  std::string boundary;          // if set, the folder outside which nothing may be read for it
  bool isWhollyChanged = false;  // so all that it installs is reported on, whatever files that has
  std::string doubt;             // what was missing when it was rendered, so that no error is proven
  std::vector<Gap> gaps;

  // An object in it, as the list of what was skipped shows it.
  std::string nameOf(const std::string& title) const { return path + " (" + title + ")"; }
  // Tells it from any other input of the run.
  std::string key() const;
  // The identities of the files and folders that are judged through it.
  Strings reach() const;
  bool isRendered() const { return kind == Kind::Chart || kind == Kind::Kustomization; }
};

enum class SkipReason : std::uint8_t {
  NotKubernetes,
  Template,
  Fragment,
  Excluded,
  Ignored,
  Owned,
  Finished,
  UnusedValues,
  Undecided,
  Withheld,
  Encrypted,
  UnusedVendor,
  Prerendered,
  BesideChart,
};

std::string_view describe(SkipReason reason);

// What was left unchecked, by reason.
using Skipped = std::map<SkipReason, Strings>;

}  // namespace podberth
