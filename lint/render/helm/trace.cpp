#include <algorithm>
#include <ranges>
#include "lint/io/files.h"
#include "lint/render/helm/helm.h"
#include "lint/source/source_map.h"
#include "rules/document/parser/parse.h"
#include "rules/document/parser/split.h"

namespace podberth {

// Leads from a rendered chart back to its values, or else to its templates.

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

// By a value of the same name that shows in the field. Of several, the one under a key that the object's name has.
std::optional<Path> valueBehind(const RenderedField& rendered, const std::function<Value()>& merged) {
  static const StringViews kSettings{
      "nodeSelector", "tolerations",       "affinity",         "resources",    "topologySpreadConstraints",
      "replicas",     "priorityClassName", "runtimeClassName", "minAvailable", "maxUnavailable",
      "values",       "valuesObject"};
  Path field = rendered.path;
  while (!field.isRoot() && !contains(kSettings, field.steps().back())) field = field.parent();
  if (field.isRoot()) return std::nullopt;
  const Value values = merged();
  std::vector<Path> found;
  findSettings(Field(values), field.steps().back(), valueAt(rendered.tree, field), found);
  if (found.empty()) return std::nullopt;
  const auto likeness = [&](const Path& one) {
    return std::ranges::count_if(one.steps(), [&](const std::string& step) {
      return mentions(lowercase(rendered.object.name), lowercase(step));
    });
  };
  Path setting = std::ranges::max(found, {}, likeness);
  // Each amount has a line of its own.
  const Strings steps = rendered.path.steps();
  for (std::size_t i = field.steps().size(); i < steps.size() && field.steps().back() == "resources"; ++i) {
    if (!valueAt(values, setting).has(steps[i])) break;
    setting = setting / steps[i];
  }
  return setting;
}

Location locateInline(const InlineValues& values, const Path& path, SourceMap& sources) {
  if (!values.holder) {
    const Field field = nearestField(*values.written, path);
    Value shown = *field;
    // A template's placeholder is shorter than the rest of the line, for which it stands.
    if (const std::string_view text = values.chunk.text(); field.path() == path && isPlaceholder(shown.text))
      shown.span.end = static_cast<std::uint32_t>(std::min(text.find_first_of("\r\n", shown.span.begin), text.size()));
    return values.chunk.locate(shown);
  }
  const Value& written = valueAt(*values.holder->field, values.path);
  // A generated ConfigMap holds one of its kustomization's files.
  for (const std::string& file :
       written.isString() ? std::span(values.holder->input->files.settings) : std::span<const std::string>()) {
    for (const auto& [chunk, tree] : sources.documentsIn(file)) {
      if (sameValue(tree, values.tree)) return chunk.locate(*nearestField(tree, path));
    }
  }
  return sources.locate(*values.holder, written.isMap() ? values.path / path : values.path);
}

// helm names the template of each document in a comment. Within it, the field is sought by following its keys down.
std::optional<Location> inTemplate(const Input& input, const Chunk& chunk, const Path& path) {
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

}  // namespace

std::optional<Location> HelmRenderer::locateValue(const Input& input, const Path& path, SourceMap& sources) const {
  for (const InlineValues& one : std::views::reverse(values)) {
    if (valueAt(one.tree, path).isNull()) continue;
    if (!one.holder && one.written->isNull()) return Location::ofFile(one.chunk.source->name);
    return locateInline(one, path, sources);
  }
  const Strings files = allValuesFiles(input);
  for (const std::string& file : std::views::reverse(files)) {
    for (const auto& [chunk, tree] : sources.documentsIn(file)) {
      if (const Value& set = valueAt(tree, path); !set.isNull()) return chunk.locate(set);
    }
  }
  return std::nullopt;
}

std::optional<Location> HelmRenderer::trace(const Input& input, const RenderedField& field, SourceMap& sources) const {
  const auto value = valueBehind(field, [&] { return mergedValues(input); });
  if (auto set = value ? locateValue(input, *value, sources) : std::nullopt) return set;
  if (input.deployer) return sources.inlinePatchFor(input, field);
  const auto written = inTemplate(input, field.chunk, field.path);
  return written || !input.declaredAt.source ? written : input.declaredAt;
}

}  // namespace podberth
