#pragma once

#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "lint/input/corpus.h"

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

  // The object in a kustomization's resource files from which the rendered one was made.
  const Written* resourceOf(const Input& input, const Object& object);
  // The ignore comments on it there, and on the patches that seem to be for it. kustomize drops comments.
  std::vector<Ignore> ignoresOf(const Input& input, const Object& object);
  // `path` exists in `rendered`.
  std::optional<Location> locate(const Input& input, const Chunk& chunk, const Object& object, const Value& rendered,
                                 const Path& path);

  // In the file that people edit, if that can be told.
  Location locate(const Manifest& manifest, const Path& path);
  // Where a chart's value is set, by the layer that wins.
  std::optional<Location> locateValue(const Input& chart, const Path& path);

 private:
  std::optional<Location> inValues(const Input& chart, const Object& object, const Value& rendered, const Path& path);
  const std::vector<std::pair<Chunk, Value>>& valuesIn(const std::string& file);
  Location locate(const InlineValues& values, const Path& path);
  std::map<std::string, std::vector<std::pair<Chunk, Value>>> values_;
  const std::vector<Written>& objectsIn(const std::string& file);
  std::optional<Location> inKustomization(const Input& input, const Object& object, const Value& rendered,
                                          const Path& path);

  bool hasIgnoreComments(const Input& input);

  const Policy* policy_;
  // By kind and name, in the order of the files.
  using Index = std::unordered_map<std::string, std::vector<const Written*>>;
  std::vector<const Written*> likeIn(const Strings& files, const Object& object);

  std::map<const Strings*, Index> indexes_;
  std::map<const Input*, bool> commented_;
  std::map<std::string, std::vector<Written>> files_;
};

// Gives each finding on an object its file and line, and cuts its path back to a field that exists.
void locateFindings(const Corpus& corpus, const Policy& policy, Findings& findings);

}  // namespace podberth
