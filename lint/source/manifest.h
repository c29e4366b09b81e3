#pragma once

#include <memory>
#include <optional>
#include "rules/document/path.h"
#include "rules/document/source.h"
#include "rules/document/text.h"
#include "rules/model/primitives/labels.h"

namespace podberth {

struct Input;

// An object with its tree and its place in an input, such as a HelmRelease or the ConfigMap that holds its values.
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

}  // namespace podberth
