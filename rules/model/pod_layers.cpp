#include "rules/model/pod_layers.h"

namespace podberth {
namespace {

std::vector<Field> selectAll(const Field& root, const Strings& patterns) {
  std::vector<Field> found;
  for (const std::string& pattern : patterns) {
    for (Field& field : root.select(pattern)) {
      if (field->isMap()) found.push_back(std::move(field));
    }
  }
  return found;
}

// Dots join keys, except in the last, which may be an annotation's name.
const Value& settingIn(const Value& parent, std::string_view name) {
  const std::size_t dot = name.find('.');
  if (dot == std::string_view::npos || parent.has(name)) return parent[name];
  return settingIn(parent[name.substr(0, dot)], name.substr(dot + 1));
}

}  // namespace

std::vector<Field> PodLayers::metadataOf(const Field& layer) const {
  if (site->metadata.empty()) return {layer["metadata"]};
  std::vector<Field> maps;
  maps.reserve(site->metadata.size());
  for (const std::string& keys : site->metadata) maps.push_back(layer.follow(keys));
  return maps;
}

std::vector<Field> PodLayers::all() const {
  std::vector<Field> layers = bases;
  layers.insert(layers.end(), overlays.begin(), overlays.end());
  return layers;
}

Field PodLayers::field(std::string_view name) const {
  if (bases.size() > 1) {
    for (const Field& base : bases) {
      Field found = specOf(base)[name];
      if (!found->isEmpty()) return found;
    }
  }
  return specOf(bases.front())[name];
}

const Value& PodLayers::value(std::string_view name) const {
  const auto in = [&](const Field& base) -> const Value& {
    return (site->shape == TemplateSite::Shape::Template ? (*base)["spec"] : *base)[name];
  };
  const auto setting = std::ranges::find_if(bases, [&](const Field& base) { return !in(base).isEmpty(); });
  return in(setting != bases.end() ? *setting : bases.front());
}

std::vector<const TemplateSite*> sitesFor(const std::vector<TemplateSite>& sites, std::string_view apiVersion,
                                          std::string_view kind) {
  const std::string_view group = apiVersion.substr(0, apiVersion.find('/'));
  std::vector<const TemplateSite*> found;
  for (const TemplateSite& site : sites) {
    // Kubernetes' own kinds have moved between its groups, as Deployment did from `extensions`.
    if (site.kind == kind && (site.isBuiltIn() ? !mentions(group, ".") : site.apiGroup == group))
      found.push_back(&site);
  }
  return found;
}

std::vector<PodLayers> findPods(const Value& object, const TemplateSite& site) {
  const Field root(object);
  const std::vector<Field> defaults = selectAll(root, site.defaults);
  const std::vector<Field> overlays = selectAll(root, site.overlays);
  std::vector<PodLayers> pods;
  const auto add = [&](const Field& own) {
    if (site.onlyWithReplicas && !site.replicas.empty() &&
        nearestSetting(object, own.path(), site.replicas.front()).integer().value_or(0) <= 0) {
      return;
    }
    PodLayers pod{&site, own, {}, overlays};
    if (!own->isEmpty() || defaults.empty() || site.shape == TemplateSite::Shape::Fields) pod.bases.push_back(own);
    for (const Field& layer : defaults) {
      if (layer.path() != own.path()) pod.bases.push_back(layer);
    }
    pods.push_back(std::move(pod));
  };
  for (const Field& own : root.select(site.path)) {
    const auto has = [&](const std::string& key) { return own->has(key); };
    const bool blank = own->isEmpty() && defaults.empty() && site.shape == TemplateSite::Shape::Template;
    if (own->isMap() && !blank && (site.onlyWith.empty() || std::ranges::any_of(site.onlyWith, has))) add(own);
  }
  if (!pods.empty() || defaults.empty()) return pods;

  // The defaults alone can describe pods: a Workflow's steps may all live in other objects.
  const Field& widest = defaults.back();
  if (site.onlyWithReplicas) {
    add(root.follow(site.path));
  } else if (!site.onlyWith.empty() &&
             (widest->has("tolerations") || widest->has("affinity") || widest->has("nodeSelector"))) {
    add(widest);
  }
  return pods;
}

const Value& nearestSetting(const Value& object, const Path& templatePath, std::string_view name) {
  const Value* found = &Value::null();
  const Value* value = &object;
  for (const std::string& step : templatePath.steps()) {
    value = childAt(*value, step);
    if (value == nullptr) break;
    if (const Value& setting = settingIn(*value, name); !setting.isNull()) found = &setting;
  }
  return *found;
}

}  // namespace podberth
