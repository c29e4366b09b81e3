#include <algorithm>
#include <ranges>
#include "lint/input/source_map.h"
#include "lint/io/files.h"
#include "lint/render/helm.h"
#include "rules/document/parser/parse.h"
#include "rules/document/parser/split.h"

namespace podberth {

// The part of SourceMap that leads from a rendered chart back to its values.

namespace {

// Whether all that is written shows in what was rendered. A template may add to a map or a list.
bool showsIn(const Value& written, const Value& rendered) {
  if (!written.isCollection()) return !written.isNull() && written.text == rendered.text;
  return written.kind == rendered.kind && std::ranges::all_of(written.children, [&](const Value& part) {
           if (written.isMap()) return showsIn(part, rendered[part.key]);
           return std::ranges::any_of(rendered.children, [&](const Value& item) { return showsIn(part, item); });
         });
}

void findSettings(const Field& values, std::string_view name, const Value& rendered, std::vector<Path>& found) {
  for (const Field& child : values->isList() ? values.items() : values.members()) {
    const bool isNamedSo = mentions(lowercase(child->key), lowercase(name == "replicas" ? "replica" : name));
    if (isNamedSo && !child->isEmpty() && showsIn(*child, rendered)) {
      found.push_back(child.path());
    } else if (child->isCollection()) {
      findSettings(child, name, rendered, found);
    }
  }
}

}  // namespace

const std::vector<std::pair<Chunk, Value>>& SourceMap::valuesIn(const std::string& file) {
  const auto [entry, isNew] = values_.try_emplace(file);
  try {
    for (const Chunk& chunk : isNew ? splitDocuments(readFile(file)) : std::vector<Chunk>())
      entry->second.emplace_back(chunk, parseChunk(chunk));
  } catch (const InputError&) {
    entry->second.clear();
  }
  return entry->second;
}

Location SourceMap::locate(const InlineValues& values, const Path& path) {
  const Value& written = valueAt(*values.holder->field, values.path);
  // A generated ConfigMap holds one of its kustomization's files.
  for (const std::string& file :
       written.isString() ? std::span(values.holder->input->otherFiles) : std::span<const std::string>()) {
    for (const auto& [chunk, tree] : valuesIn(file)) {
      if (sameValue(tree, values.tree)) return chunk.locate(*nearestField(tree, path));
    }
  }
  return locate(*values.holder, written.isMap() ? values.path / path : values.path);
}

std::optional<Location> SourceMap::locateValue(const Input& chart, const Path& path) {
  for (const InlineValues& values : std::views::reverse(chart.helm.values)) {
    if (!valueAt(values.tree, path).isNull()) return locate(values, path);
  }
  const Strings files = valuesFilesOf(chart);
  for (const std::string& file : std::views::reverse(files)) {
    for (const auto& [chunk, tree] : valuesIn(file)) {
      if (const Value& set = valueAt(tree, path); !set.isNull()) return chunk.locate(set);
    }
  }
  return std::nullopt;
}

// By a value of the same name that shows in the field. Of several, the one under a key that the object's name has.
std::optional<Location> SourceMap::inValues(const Input& chart, const Object& object, const Value& rendered,
                                            const Path& path) {
  static const StringViews kSettings{
      "nodeSelector", "tolerations",       "affinity",         "resources",    "topologySpreadConstraints",
      "replicas",     "priorityClassName", "runtimeClassName", "minAvailable", "maxUnavailable",
      "values",       "valuesObject"};
  Path field = path;
  while (!field.isRoot() && !contains(kSettings, field.steps().back())) field = field.parent();
  if (field.isRoot()) return std::nullopt;
  const Value values = mergedValues(chart);
  std::vector<Path> found;
  findSettings(Field(values), field.steps().back(), valueAt(rendered, field), found);
  if (found.empty()) return std::nullopt;
  const auto likeness = [&](const Path& one) {
    return std::ranges::count_if(
        one.steps(), [&](const std::string& step) { return mentions(lowercase(object.name), lowercase(step)); });
  };
  return locateValue(chart, std::ranges::max(found, {}, likeness));
}

}  // namespace podberth
