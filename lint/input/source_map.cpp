#include "lint/input/source_map.h"

#include <mutex>

#include "lint/input/ignore_comments.h"
#include "lint/input/recognise.h"
#include "lint/io/files.h"
#include "lint/io/parallel.h"
#include "lint/io/paths.h"
#include "rules/document/parser/json_scan.h"
#include "rules/document/parser/split.h"

namespace podberth {
namespace {

// Overlays add prefixes and suffixes to a name, so the longest name that it contains is the likeliest origin.
std::size_t likeness(const SourceMap::Written& written, const Object& object) {
  const Value& metadata = (*written.field)["metadata"];
  const std::string& name = metadata["name"].text;
  if ((*written.field)["kind"].text != object.kind || name.empty() || !mentions(object.name, name)) return 0;
  return (2 * name.size()) + (metadata["namespace"].text == object.inNamespace ? 1 : 0);
}

// helm names the template of each document in a comment. Within it, the field is sought by following its keys down.
std::optional<Location> inChart(const Input& input, const Chunk& chunk, const Path& path) {
  constexpr std::string_view kMarker = "# Source: ";
  const std::string_view before = chunk.source->text.substr(0, chunk.end);
  const std::size_t marker = before.rfind(kMarker, chunk.begin + 1);
  if (marker == std::string_view::npos) return std::nullopt;
  std::string_view name = before.substr(marker + kMarker.size());
  name = trim(name.substr(0, name.find('\n')));
  const std::string file = tidy(fs::path(input.path) / name.substr(name.find('/') + 1));
  std::error_code error;
  if (!fs::is_regular_file(file, error)) return std::nullopt;  // in a packed subchart

  const Chunk source = Chunk::whole(readFile(file));
  const std::string_view text = source.text();
  Span found;
  for (const std::string& step : path.steps()) {
    if (parseInteger(step)) continue;
    std::size_t at = text.find(step + ":", found.end);
    while (at != std::string_view::npos && at > 0 && !contains(std::string_view(" \n{"), text[at - 1]))
      at = text.find(step + ":", at + 1);
    if (at == std::string_view::npos) break;
    found = {static_cast<std::uint32_t>(at), static_cast<std::uint32_t>(at + step.size())};
  }
  return source.locate(found, {found.begin, found.end + 1});
}

// The last of a deployer's own patches that may be for this object, and names the field.
std::optional<Path> inlinePatchFor(const Manifest& deployer, const Object& object, const Path& path) {
  const Strings steps = path.steps();
  const auto name =
      std::ranges::find_if(steps.rbegin(), steps.rend(), [](const std::string& step) { return !parseInteger(step); });
  std::optional<Path> found;
  for (const char* pattern : {"spec.patches[]", "spec.source.kustomize.patches[]", "spec.sources[].kustomize.patches[]",
                              "spec.postRenderers[].kustomize.patches[]"}) {
    for (const Field& patch : Field(*deployer.field).select(pattern)) {
      const std::string& kind = (*patch)["target"]["kind"].text;
      if (name != steps.rend() && (kind.empty() || kind == object.kind) && mentions((*patch)["patch"].text, *name))
        found = patch.path() / "patch";
    }
  }
  return found;
}

// An item of a large JSON List has been read once without fault, so the way to each field is enough.
Value treeToLocate(const std::vector<Finding*>& findings, const Corpus::Document& document, const SkipFilter& skip) {
  const Chunk& chunk = document.chunk;
  if (document.isOneJsonObject) {
    std::vector<Path> paths{Path() / "metadata" / "name"};
    for (const Finding* finding : findings) paths.push_back(finding->path);
    if (auto outline = outlineJson(chunk.text(), paths)) return std::move(*outline);
  }
  return parseDocument(chunk.text(), skip);
}

}  // namespace

Location locateField(const Chunk& chunk, const Value& object, const Path& path) {
  const Field field = nearestField(object, path.isRoot() ? Path() / "metadata" / "name" : path);
  Location location = chunk.locate(*field, object);
  if (object["kind"].text == "Secret" || (chunk.list && (*chunk.list)["kind"].text == "SecretList") ||
      !object.has("kind"))
    location.excerpt = {};
  return location;
}

const std::vector<SourceMap::Written>& SourceMap::objectsIn(const std::string& file) {
  const auto [entry, isNew] = files_.try_emplace(file);
  if (!isNew) return entry->second;
  try {
    for (const Chunk& chunk : splitDocuments(readFile(file))) {
      const auto document = std::make_shared<const Value>(parseChunk(chunk));
      for (const Candidate& candidate : contentsOf(*document, chunk, *policy_).objects)
        entry->second.push_back({chunk, document, candidate.field});
    }
  } catch (const InputError&) {
    entry->second.clear();  // a generator's input need not be YAML
  }
  return entry->second;
}

std::vector<const SourceMap::Written*> SourceMap::likeIn(const Strings& files, const Object& object) {
  constexpr std::size_t kLongestName = 253;
  const auto [entry, isNew] = indexes_.try_emplace(&files);
  Index& index = entry->second;
  for (const std::string& file : isNew ? std::span(files) : std::span<const std::string>()) {
    for (const Written& written : objectsIn(file))
      index[(*written.field)["kind"].text + "/" + (*written.field)["metadata"]["name"].text].push_back(&written);
  }
  std::vector<const Written*> found;
  const std::string_view name = prefix(object.name, kLongestName);
  std::string key;
  for (std::size_t length = index.empty() ? 0 : name.size(); length > 0; --length) {
    for (std::size_t start = 0; start + length <= name.size(); ++start) {
      const auto same = index.find(key.assign(object.kind).append("/").append(name.substr(start, length)));
      if (same != index.end()) found.insert(found.end(), same->second.begin(), same->second.end());
    }
  }
  return found;
}

const SourceMap::Written* SourceMap::resourceOf(const Input& input, const Object& object) {
  const std::vector<const Written*> like = likeIn(input.resourceFiles, object);
  return like.empty() ? nullptr
                      : std::ranges::max(like, {}, [&](const Written* one) { return likeness(*one, object); });
}

bool SourceMap::hasIgnoreComments(const Input& input) {
  const auto mayHaveOne = [](const std::string& file) {
    try {
      return mentions(readFile(file)->text, "podberth:");
    } catch (const InputError&) {
      return false;
    }
  };
  const auto [entry, isNew] = commented_.try_emplace(&input);
  if (isNew)
    entry->second =
        std::ranges::any_of(input.resourceFiles, mayHaveOne) || std::ranges::any_of(input.otherFiles, mayHaveOne);
  return entry->second;
}

std::vector<Ignore> SourceMap::ignoresOf(const Input& input, const Object& object) {
  std::vector<Ignore> ignores;
  if (!hasIgnoreComments(input)) return ignores;
  const auto take = [&](const Written& written) {
    std::ranges::move(ignoresFor(ignoreComments(written.chunk, *written.document), written.field.path()),
                      std::back_inserter(ignores));
  };
  const Written* resource = resourceOf(input, object);
  if (resource == nullptr) return ignores;
  take(*resource);
  const std::string& writtenName = (*resource->field)["metadata"]["name"].text;
  for (const Written* patch : likeIn(input.otherFiles, object)) {
    if (mentions((*patch->field)["metadata"]["name"].text, writtenName)) take(*patch);
  }
  return ignores;
}

std::optional<Location> SourceMap::inKustomization(const Input& input, const Object& object, const Value& rendered,
                                                   const Path& path) {
  const Written* resource = resourceOf(input, object);
  if (resource == nullptr) return std::nullopt;
  const Value& value = valueAt(rendered, path);
  if (!sameValue(valueAt(*resource->field, path), value)) {
    for (const Written* patch : likeIn(input.otherFiles, object)) {
      if (sameValue(valueAt(*patch->field, path), value)) return locateField(patch->chunk, *patch->field, path);
    }
    if (const auto patch =
            input.deployer && !path.isRoot() ? inlinePatchFor(*input.deployer, object, path) : std::nullopt)
      return locate(*input.deployer, *patch);
  }
  return locateField(resource->chunk, *resource->field, path);
}

std::optional<Location> SourceMap::locate(const Input& input, const Chunk& chunk, const Object& object,
                                          const Value& rendered, const Path& path) {
  if (input.kind == Input::Kind::Chart) {
    if (auto set = inValues(input, object, rendered, path)) return set;
    if (!input.deployer) return inChart(input, chunk, path);
    if (const auto patch = inlinePatchFor(*input.deployer, object, path)) return locate(*input.deployer, *patch);
  }
  const auto written = input.kind == Input::Kind::Chart ? std::nullopt : inKustomization(input, object, rendered, path);
  return written || !input.deployer ? written : locate(*input.deployer, Path());
}

Location SourceMap::locate(const Manifest& manifest, const Path& path) {
  if (manifest.generator)
    return locate(*manifest.generator, path.isRoot() ? path : Path() / "spec" / "template" / path);
  const Path known = nearestField(*manifest.field, path).path();
  Location own = locateField(manifest.chunk, *manifest.field, known);
  if (!manifest.input->isRendered()) return own;
  Object object;
  object.kind = manifest.kind();
  object.name = manifest.name();
  object.inNamespace = manifest.inNamespace();
  return locate(*manifest.input, manifest.chunk, object, *manifest.field, known).value_or(own);
}

void locateFindings(const Corpus& corpus, const Policy& policy, Findings& findings) {
  std::map<std::size_t, std::vector<Finding*>> byDocument;
  for (Finding& finding : findings) {
    if (finding.object != nullptr && !finding.location.source)
      byDocument[corpus.origins[finding.object->origin].document].push_back(&finding);
  }
  std::vector<const std::vector<Finding*>*> groups;
  groups.reserve(byDocument.size());
  for (const auto& [document, group] : byDocument) groups.push_back(&group);

  const SkipFilter skip = unreadParts(policy);
  SourceMap sources(policy);
  std::mutex sourcesInUse;
  forEachInParallel(groups.size(), "located findings in", "documents", [&](std::size_t i) {
    const Object& any = *groups[i]->front()->object;
    const Chunk& chunk = corpus.documentOf(any).chunk;
    const Input& input = corpus.inputOf(any);
    const Value document = treeToLocate(*groups[i], corpus.documentOf(any), skip);
    for (Finding* finding : *groups[i]) {
      const Value& object = valueAt(document, corpus.origins[finding->object->origin].path);
      finding->path = nearestField(object, finding->path).path();
      finding->location = locateField(chunk, object, finding->path);
      if (input.deployer) finding->details.emplace_back("as installed by " + input.deployer->title());
      if (!input.isRendered()) continue;
      const std::scoped_lock lock(sourcesInUse);
      finding->location =
          sources.locate(input, chunk, *finding->object, object, finding->path).value_or(finding->location);
      if (!input.doubt.empty()) finding->details.emplace_back("as rendered without " + input.doubt);
      if (input.kind == Input::Kind::Kustomization) finding->details.emplace_back("as rendered from " + input.path);
      if (!input.values.empty()) finding->details.emplace_back("as rendered with " + join(input.values));
      if (input.kind == Input::Kind::Chart) finding->fix.reset();
    }
    chunk.done();
  });
}

}  // namespace podberth
