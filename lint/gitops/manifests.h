#pragma once

#include <functional>
#include <map>
#include "lint/source/input.h"
#include "rules/model/policy.h"

namespace podberth {

// The objects in the documents whose text passes the test. What cannot be parsed is left for the linter to report.
std::vector<ManifestPtr> manifestsIn(const InputPtr& input, const Policy& policy,
                                     const std::function<bool(std::string_view)>& mayHold);
// The input that nothing deploys, from which this one was reached.
const Input& rootOf(const Input& input);

// The sources, ConfigMaps and Secrets that a HelmRelease or a Kustomization may refer to.
class ManifestIndex {
 public:
  explicit ManifestIndex(const Policy& policy) : policy_(policy) {}

  // It must have its text.
  void add(InputPtr input) { waiting_.push_back(std::move(input)); }
  // Of several, the one that is deployed with `from`, or else lies nearest to its cluster's folder. Null if none.
  ManifestPtr find(const Manifest& from, const std::string& kind, const Value& reference);

 private:
  const Policy& policy_;
  std::vector<InputPtr> waiting_;
  std::map<std::pair<std::string, std::string>, std::vector<ManifestPtr>> byName_;
};

}  // namespace podberth
