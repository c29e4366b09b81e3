#include "lint/source/source_map.h"

#include "lint/io/files.h"
#include "lint/source/ignore_comments.h"
#include "lint/source/recognise.h"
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

std::vector<const SourceMap::Written*> SourceMap::namesakesIn(const Strings& files, const Object& object) {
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
  const std::vector<const Written*> like = namesakesIn(input.files.manifests, object);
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
        std::ranges::any_of(input.files.manifests, mayHaveOne) || std::ranges::any_of(input.files.settings, mayHaveOne);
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
  for (const Written* patch : namesakesIn(input.files.settings, object)) {
    if (mentions((*patch->field)["metadata"]["name"].text, writtenName)) take(*patch);
  }
  return ignores;
}

const std::vector<std::pair<Chunk, Value>>& SourceMap::documentsIn(const std::string& file) {
  const auto [entry, isNew] = documents_.try_emplace(file);
  try {
    for (const Chunk& chunk : isNew ? splitDocuments(readFile(file)) : std::vector<Chunk>())
      entry->second.emplace_back(chunk, parseChunk(chunk));
  } catch (const InputError&) {
    entry->second.clear();
  }
  return entry->second;
}

std::optional<Location> SourceMap::inlinePatchFor(const Input& input, const RenderedField& field) {
  if (!input.deployer) return std::nullopt;
  const Strings steps = field.path.steps();
  const auto name =
      std::ranges::find_if(steps.rbegin(), steps.rend(), [](const std::string& step) { return !parseInteger(step); });
  std::optional<Path> found;
  for (const char* pattern : {"spec.patches[]", "spec.source.kustomize.patches[]", "spec.sources[].kustomize.patches[]",
                              "spec.postRenderers[].kustomize.patches[]"}) {
    for (const Field& patch : Field(*input.deployer->field).select(pattern)) {
      const std::string& kind = (*patch)["target"]["kind"].text;
      if (name != steps.rend() && (kind.empty() || kind == field.object.kind) &&
          mentions((*patch)["patch"].text, *name))
        found = patch.path() / "patch";
    }
  }
  return found ? std::optional(locate(*input.deployer, *found)) : std::nullopt;
}

std::optional<Location> SourceMap::locate(const Input& input, const RenderedField& field) {
  const auto written = input.renderer->trace(input, field, *this);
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
  return locate(*manifest.input, {manifest.chunk, object, *manifest.field, known}).value_or(own);
}

}  // namespace podberth
