#include <fmt/format.h>
#include <algorithm>
#include "rules/config/sections.h"

namespace podberth {

namespace {

Condition readCondition(const StrictReader& reader, const Value& settings) {
  Condition condition;
  for (const Value& setting : reader.map(settings)) condition.emplace(setting.key, reader.texts(setting));
  return condition;
}

void readFieldLayout(const StrictReader& reader, const Value& entry, TemplateSite& site) {
  if (entry.has("placement")) site.placement = reader.text(entry["placement"]);
  for (const Value& field : reader.map(entry["fields"])) {
    if (site.fields.emplace(field.key, reader.texts(field)).first->second.empty())
      reader.fail(field, "say where this field is written");
  }
  site.ownFields = reader.texts(entry["ownFields"]);
  site.merges = reader.texts(entry["merges"]);
  site.inherits = reader.texts(entry["inherits"]);
  site.callers = reader.texts(entry["callers"]);
  if (!entry.has("parent")) return;
  reader.onlyKeys(entry["parent"], {"kind", "label"});
  site.parentKind = reader.text(reader.required(entry["parent"], "kind"));
  site.parentLabel = reader.text(reader.required(entry["parent"], "label"));
}

void readOperatorHabits(const StrictReader& reader, const Value& entry, TemplateSite& site) {
  site.when = readCondition(reader, entry["when"]);
  site.unless = readCondition(reader, entry["unless"]);
  site.pausedWhen = readCondition(reader, entry["pausedWhen"]);
  site.podsEach = reader.texts(entry["podsEach"]);
  if (entry.has("oneFewerWith")) site.oneFewerWith = reader.text(entry["oneFewerWith"]);
  if (entry.has("nameLabel") || entry.has("keepsApart") || entry.has("keepsOne"))
    site.nameLabel = reader.text(reader.required(entry, "nameLabel"));
  const Value& apart = entry["keepsApart"];
  reader.onlyKeys(apart, {"when", "unless", "topologyKey"});
  site.apartWhen = readCondition(reader, apart["when"]);
  site.apartUnless = readCondition(reader, apart["unless"]);
  if (apart.has("topologyKey")) site.apartBy = reader.text(apart["topologyKey"]);
  reader.onlyKeys(entry["keepsOne"], {"unless"});
  if (entry.has("keepsOne")) site.keepsOneUnless = readCondition(reader, entry["keepsOne"]["unless"]);
}

TemplateSite readSiteTraits(const StrictReader& reader, const Value& entry) {
  reader.onlyKeys(entry, {"apiGroup",     "kind",      "paths",      "shape",       "lifetime",         "sizing",
                          "defaults",     "overlays",  "replicas",   "maxReplicas", "onlyWithReplicas", "onlyWith",
                          "patchedBy",    "metadata",  "containers", "lacks",       "embedded",         "podLabels",
                          "unbounded",    "placement", "fields",     "ownFields",   "merges",           "inherits",
                          "callers",      "parent",    "when",       "unless",      "pausedWhen",       "podsEach",
                          "oneFewerWith", "nameLabel", "keepsApart", "keepsOne"});
  using Shape = TemplateSite::Shape;
  using Sizing = TemplateSite::Sizing;
  TemplateSite site;
  if (entry.has("apiGroup")) site.apiGroup = reader.text(entry["apiGroup"]);
  if (mentions(site.apiGroup, "/"))
    reader.fail(entry["apiGroup"], "apiGroup takes no version", "write only what comes before the slash");
  if (entry.has("shape"))
    site.shape = reader.choice<Shape>(entry["shape"], {{"template", Shape::Template}, {"fields", Shape::Fields}});
  if (entry.has("lifetime"))
    site.lifetime = reader.choice<Lifetime>(entry["lifetime"], {{"service", Lifetime::Service},
                                                                {"job", Lifetime::Job},
                                                                {"daemon", Lifetime::Daemon},
                                                                {"pod", Lifetime::Pod},
                                                                {"template", Lifetime::Template}});
  if (entry.has("sizing"))
    site.sizing =
        reader.choice<Sizing>(entry["sizing"], {{"declared", Sizing::Declared},
                                                {"first-container-at-run-time", Sizing::FirstContainerAtRunTime},
                                                {"spark", Sizing::Spark},
                                                {"flink", Sizing::Flink}});
  if (entry.has("onlyWithReplicas")) site.onlyWithReplicas = reader.boolean(entry["onlyWithReplicas"]);
  if (entry.has("unbounded")) site.unbounded = reader.boolean(entry["unbounded"]);
  if (entry.has("embedded")) site.embedded = reader.text(entry["embedded"]);
  site.defaults = reader.texts(entry["defaults"]);
  site.overlays = reader.texts(entry["overlays"]);
  site.replicas = reader.texts(entry["replicas"]);
  site.maxReplicas = reader.texts(entry["maxReplicas"]);
  site.onlyWith = reader.texts(entry["onlyWith"]);
  site.patchedBy = reader.texts(entry["patchedBy"]);
  site.metadata = reader.texts(entry["metadata"]);
  site.containers = reader.texts(entry["containers"]);
  site.lacks = reader.texts(entry["lacks"]);
  site.podLabels = reader.labels(entry["podLabels"]);
  readFieldLayout(reader, entry, site);
  readOperatorHabits(reader, entry, site);
  return site;
}

}  // namespace

void readTemplateSites(const StrictReader& reader, const Value& entries, std::vector<TemplateSite>& sites) {
  for (const Value& entry : reader.list(entries)) {
    TemplateSite site = readSiteTraits(reader, entry);
    for (const std::string& kind : reader.texts(reader.required(entry, "kind"))) {
      for (const Value& path : StrictReader::oneOrMore(reader.required(entry, "paths"))) {
        site.kind = kind;
        site.path = reader.text(path);
        const auto malformed = [](std::string_view step) {
          while (step.ends_with("[]")) step.remove_suffix(2);
          return step.empty() || step.find_first_of("[]/$ ") != std::string_view::npos;
        };
        if (!site.path.empty() && std::ranges::any_of(split(site.path, '.'), malformed)) {
          reader.fail(path, "this is no path",
                      "join keys with dots; `key[]` is every item of a list, and `*` every value of a map");
        }
        const auto same = std::ranges::find_if(sites, [&](const TemplateSite& known) {
          return known.kind == kind && known.apiGroup == site.apiGroup && known.path == site.path &&
                 known.when == site.when;
        });
        (same != sites.end() ? *same : sites.emplace_back()) = site;
      }
    }
  }
}

}  // namespace podberth
