#include "lint/gitops/manifests.h"

#include <algorithm>
#include <utility>
#include "lint/source/recognise.h"
#include "rules/document/limits.h"
#include "rules/document/parser/split.h"

namespace podberth {

std::vector<ManifestPtr> manifestsIn(const InputPtr& input, const Policy& policy,
                                     const std::function<bool(std::string_view)>& mayHold) {
  std::vector<ManifestPtr> found;
  // Anything larger is a dump, whose Pods speak for themselves.
  if (!input->source || input->source->text.size() > limits::kDocumentBytes || !mayHold(input->source->text))
    return found;
  for (const Chunk& chunk : splitDocuments(input->source, LargeLists::SplitIntoItems)) {
    if (!mayHold(chunk.text())) continue;
    try {
      const auto document = std::make_shared<const Value>(
          parseDocument(chunk.text(), [](const Value& parent, std::string_view key, int /*depth*/) {
            return key == "spec" && parent["kind"].text == "CustomResourceDefinition";
          }));
      for (const Candidate& candidate : contentsOf(*document, chunk, policy).objects)
        found.push_back(std::make_shared<const Manifest>(Manifest{input, chunk, document, candidate.field}));
    } catch (const SyntaxError&) {
      continue;
    }
  }
  return found;
}

const Input& rootOf(const Input& input) {
  const Input* top = &input;
  while (top->deployer) top = top->deployer->input.get();
  return *top;
}

ManifestPtr ManifestIndex::find(const Manifest& from, const std::string& kind, const Value& reference) {
  const auto mayBeReferredTo = [](std::string_view text) {
    return mentions(text, "source.toolkit.fluxcd.io/") || mentions(text, "ArtifactGenerator") ||
           mentions(text, "ConfigMap") || mentions(text, "Secret");
  };
  for (const InputPtr& input : std::exchange(waiting_, {})) {
    for (const ManifestPtr& one : manifestsIn(input, policy_, mayBeReferredTo)) {
      for (const Value& artifact :
           one->kind() == "ArtifactGenerator" ? one->spec()["artifacts"].items() : std::span<const Value>())
        byName_[{"ExternalArtifact", artifact["name"].text}].push_back(one);
      byName_[{one->kind(), one->name()}].push_back(one);
    }
  }
  const std::string& inNamespace =
      reference["namespace"].text.empty() ? from.inNamespace() : reference["namespace"].text;
  std::vector<ManifestPtr> candidates = byName_[{kind, reference["name"].text}];
  std::erase_if(candidates, [&](const ManifestPtr& one) {
    return !inNamespace.empty() && !one->inNamespace().empty() && one->inNamespace() != inNamespace;
  });
  const Input& root = rootOf(*from.input);
  const auto nearness = [&](const ManifestPtr& one) {
    const Input& other = rootOf(*one->input);
    const auto shared = [](const std::string& left, const std::string& right) {
      return std::ranges::mismatch(left, right).in1 - left.begin();
    };
    return std::tuple(one->input == from.input, &other == &root,
                      std::max(shared(other.path, root.path), shared(one->input->path, from.input->path)),
                      one->input->isRendered());
  };
  return candidates.empty() ? nullptr : std::ranges::max(candidates, {}, nearness);
}

}  // namespace podberth
