#include "lint/run/locate_findings.h"

#include <mutex>
#include "lint/io/parallel.h"
#include "lint/source/recognise.h"
#include "lint/source/source_map.h"
#include "rules/document/parser/json_scan.h"

namespace podberth {
namespace {

// An item of a large JSON List has been read once without fault, so the way to each field is enough.
Value treeToLocate(const std::vector<Finding*>& findings, const LoadedObjects::Document& document,
                   const SkipFilter& skip) {
  const Chunk& chunk = document.chunk;
  if (document.isOneJsonObject) {
    std::vector<Path> paths{Path() / "metadata" / "name"};
    for (const Finding* finding : findings) paths.push_back(finding->path);
    if (auto outline = outlineJson(chunk.text(), paths)) return std::move(*outline);
  }
  return parseDocument(chunk.text(), skip);
}

}  // namespace

void locateFindings(const LoadedObjects& loaded, const Policy& policy, Findings& findings) {
  std::map<std::size_t, std::vector<Finding*>> byDocument;
  for (Finding& finding : findings) {
    if (finding.object != nullptr && !finding.location.source)
      byDocument[loaded.origins[finding.object->origin].document].push_back(&finding);
  }
  std::vector<const std::vector<Finding*>*> groups;
  groups.reserve(byDocument.size());
  for (const auto& [document, group] : byDocument) groups.push_back(&group);

  const SkipFilter skip = unreadParts(policy);
  SourceMap sources(policy);
  std::mutex sourcesInUse;
  forEachInParallel(groups.size(), "located findings in", "documents", [&](std::size_t i) {
    const Object& any = *groups[i]->front()->object;
    const Chunk& chunk = loaded.documentOf(any).chunk;
    const Input& input = loaded.inputOf(any);
    const Value document = treeToLocate(*groups[i], loaded.documentOf(any), skip);
    for (Finding* finding : *groups[i]) {
      const Value& object = valueAt(document, loaded.origins[finding->object->origin].path);
      finding->path = nearestField(object, finding->path).path();
      finding->location = locateField(chunk, object, finding->path);
      if (input.deployer) finding->details.emplace_back("as installed by " + input.deployer->title());
      if (!input.isRendered()) continue;
      const std::scoped_lock lock(sourcesInUse);
      finding->location =
          sources.locate(input, {chunk, *finding->object, object, finding->path}).value_or(finding->location);
      if (!input.missingValues.empty()) finding->details.emplace_back("as rendered without " + input.missingValues);
      if (std::string how = input.renderer->description(input); !how.empty())
        finding->details.emplace_back(std::move(how));
      if (input.files.manifests.empty()) finding->fix.reset();
    }
    chunk.done();
  });
}

}  // namespace podberth
