#pragma once

#include <unordered_map>
#include "lint/source/renderer.h"
#include "rules/model/policy.h"

namespace podberth {

// Where a field is shown: at its key, or for a whole object at its name. A Secret's line is never shown.
Location locateField(const Chunk& chunk, const Value& object, const Path& path);

// Leads from rendered objects back to the files that people edit.
class SourceMap {
 public:
  struct Written {
    Chunk chunk;
    std::shared_ptr<const Value> document;
    Field field;  // the object
  };

  explicit SourceMap(const Policy& policy) : policy_(&policy) {}

  // The object in the input's manifest files from which the rendered one was made.
  const Written* resourceOf(const Input& input, const Object& object);
  // The ignore comments on it there, and on the patches that seem to be for it. kustomize drops comments.
  std::vector<Ignore> ignoresOf(const Input& input, const Object& object);
  // In the file that people edit, if that can be told.
  std::optional<Location> locate(const Input& input, const RenderedField& field);
  Location locate(const Manifest& manifest, const Path& path);

  // For renderers. The objects of its kind whose name is a part of its name, since overlays add prefixes and suffixes.
  std::vector<const Written*> namesakesIn(const Strings& files, const Object& object);
  // The last patch in the input's deployer that may be for this object, and names the field.
  std::optional<Location> inlinePatchFor(const Input& input, const RenderedField& field);
  // Empty if the file cannot be read.
  const std::vector<std::pair<Chunk, Value>>& documentsIn(const std::string& file);

 private:
  // By kind and name, in the order of the files.
  using Index = std::unordered_map<std::string, std::vector<const Written*>>;

  const std::vector<Written>& objectsIn(const std::string& file);
  bool hasIgnoreComments(const Input& input);

  const Policy* policy_;
  std::map<const Strings*, Index> indexes_;
  std::map<const Input*, bool> commented_;
  std::map<std::string, std::vector<Written>> files_;
  std::map<std::string, std::vector<std::pair<Chunk, Value>>> documents_;
};

}  // namespace podberth
