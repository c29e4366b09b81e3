#pragma once

#include <memory>
#include <optional>
#include "rules/document/path.h"
#include "rules/document/source.h"
#include "rules/document/text.h"
#include "rules/model/primitives/labels.h"

namespace podberth {

// How an input is to be rendered, and which object asked for it.

struct Input;

// An object as it stands in some input.
struct Manifest {
  std::shared_ptr<const Input> input;
  Chunk chunk;
  std::shared_ptr<const Value> document;
  Field field;
  std::shared_ptr<const Manifest> generator;  // the ApplicationSet whose template it was made from

  const Value& spec() const { return (*field)["spec"]; }
  const std::string& kind() const { return (*field)["kind"].text; }
  const std::string& name() const { return (*field)["metadata"]["name"].text; }
  const std::string& inNamespace() const;
  std::string title() const;
};
using ManifestPtr = std::shared_ptr<const Manifest>;

// Helm values that are written in an object.
struct InlineValues {
  Value tree;
  ManifestPtr holder;
  Path path;
};

struct RemoteChart {
  std::string repository;  // http://, https:// or oci://
  std::string name;        // empty if the repository's URL ends in it
  std::string version;     // or a range, or empty for the latest
  bool plainHttp = false;

  std::string text() const;
};

struct HelmRecipe {
  std::string release;
  std::string kubeVersion;
  Strings options;                   // for helm template, such as --set=a=b
  std::vector<InlineValues> values;  // over the values files, the last winning
  std::vector<Value> postRenderers;  // each a kustomization with no resources
  std::optional<RemoteChart> remote;
  bool replacesOwnValues = false;  // the values files stand in for its values.yaml
};

// Flux's ${variables}.
struct Substitution {
  Labels variables;
  Strings hidden;             // a Secret's, which stay as they are written
  bool isIncomplete = false;  // so any other variable may be defined too
};

struct KustomizeRecipe {
  Value edits;  // to the folder's kustomization; or the whole of one, if it has none
  std::optional<Substitution> substitution;
  bool hasRemotes = false;
};

// A part of an input that could not be seen.
struct Gap {
  std::string reason;
  std::string remedy;
  std::optional<Path> values;  // the part of the Helm values that is for it
};

}  // namespace podberth
