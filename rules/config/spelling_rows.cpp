#include "rules/config/sections.h"

namespace podberth {
namespace {

PodSpelling::Fields readSpeltFields(const StrictReader& reader, const Value& written) {
  using Setting = PodSpelling::Setting;
  // In the order of Setting.
  static const StringViews kNames{"cpuRequest", "cpuLimit",     "memoryRequest", "memoryLimit",       "requests",
                                  "limits",     "nodeSelector", "tolerations",   "nodeSelectorTerms", "podSpec"};
  reader.onlyKeys(written, kNames);
  PodSpelling::Fields fields;
  for (const Value& field : written.members())
    fields.emplace_back(static_cast<Setting>(std::ranges::find(kNames, field.key) - kNames.begin()),
                        reader.texts(field));
  return fields;
}

void readProfileLayout(const StrictReader& reader, const Value& profiles, PodSpelling& row) {
  reader.onlyKeys(profiles, {"path", "options", "choices", "overrides", "fields", "overriddenBy"});
  row.profiles = reader.text(reader.required(profiles, "path"));
  if (profiles.has("options")) {
    row.options = reader.text(profiles["options"]);
    row.choices = reader.text(reader.required(profiles, "choices"));
  }
  if (profiles.has("overrides")) row.overrides = reader.text(profiles["overrides"]);
  row.overrideFields = readSpeltFields(reader, reader.required(profiles, "fields"));
  row.overriddenBy = reader.texts(profiles["overriddenBy"]);
}

}  // namespace

PodSpelling readPodSpelling(const StrictReader& reader, const Value& entry) {
  reader.onlyKeys(entry, {"paths", "beside", "covers", "atRunTime", "binaryUnits", "fields", "defaults", "containers",
                          "selects", "profiles"});
  PodSpelling row{.paths = reader.texts(reader.required(entry, "paths")),
                  .beside = reader.texts(entry["beside"]),
                  .covers = reader.texts(entry["covers"]),
                  .atRunTime = entry.has("atRunTime") && reader.boolean(entry["atRunTime"]),
                  .binaryUnits = entry.has("binaryUnits") && reader.boolean(entry["binaryUnits"]),
                  .fields = readSpeltFields(reader, entry["fields"]),
                  .defaults = Value::map()};
  for (const Value& setting : reader.map(entry["defaults"])) row.defaults.set(setting.key, setting);
  if (const Value& containers = entry["containers"]; !containers.isNull()) {
    reader.onlyKeys(containers, {"path", "fields"});
    row.containers = reader.text(reader.required(containers, "path"));
    row.containerFields = readSpeltFields(reader, reader.required(containers, "fields"));
  }
  if (const Value& selects = entry["selects"]; !selects.isNull()) {
    reader.onlyKeys(selects, {"labels", "when"});
    row.selects = reader.labels(reader.required(selects, "labels"));
    for (const Value& setting : reader.map(reader.required(selects, "when")))
      row.selectsWhen.emplace(setting.key, reader.texts(setting));
  }
  if (entry.has("profiles")) readProfileLayout(reader, entry["profiles"], row);
  return row;
}

}  // namespace podberth
