#include "lint/run/baseline.h"

#include "rules/checks/catalog.h"
#include "rules/config/strict_reader.h"
#include "rules/document/parser/parse.h"
#include "rules/document/write.h"
#include "rules/engine/identity.h"
#include "rules/engine/rule.h"

namespace podberth {

Baseline::Entry Baseline::entryOf(const Finding& finding) {
  const auto [rule, kind, inNamespace, name] = subjectOf(finding);
  return {std::string(rule), std::string(kind), std::string(inNamespace), std::string(name),
          std::string(finding.environment)};
}

Baseline Baseline::read(const SourcePtr& source) {
  const StrictReader reader(Chunk::whole(source));
  const Value root = parseChunk(reader.chunk);
  if (root["version"].text != "1" || !root["findings"].isList())
    reader.fail(root, "this is no podberth baseline of version 1", "make one with --write-baseline");
  Baseline baseline;
  for (const Value& entry : root["findings"].items()) {
    baseline.entries_.insert({reader.text(reader.required(entry, "rule")), entry["kind"].text, entry["namespace"].text,
                              entry["name"].text, entry["environment"].text});
  }
  return baseline;
}

// What has no subject, such as an unreadable file or a stale waiver, cannot be told from the next of its kind.
void Baseline::add(const Findings& findings) {
  for (const Finding& finding : findings) {
    if (!finding.kind().empty()) entries_.insert(entryOf(finding));
  }
}

void Baseline::forget(std::string_view environment) {
  std::erase_if(entries_, [&](const Entry& entry) { return entry.back() == environment; });
}

bool Baseline::holds(const Finding& finding) const {
  if (finding.kind().empty()) return false;
  Entry entry = entryOf(finding);
  if (entries_.contains(entry)) return true;
  entry.back().clear();
  return entries_.contains(entry);
}

std::vector<Ignore> Baseline::ignoresOf(const Object& object, std::string_view environment) const {
  std::vector<Ignore> ignores = object.ignores;
  for (const Rule* rule : entries_.empty() ? Catalog() : catalog()) {
    if (holds({.rule = rule, .object = &object, .environment = environment}))
      ignores.push_back({std::string(rule->id)});
  }
  return ignores;
}

std::size_t Baseline::sizeBeyond(const Baseline& other) const {
  return static_cast<std::size_t>(
      std::ranges::count_if(entries_, [&](const Entry& one) { return !other.entries_.contains(one); }));
}

std::string Baseline::text() const {
  Strings lines;
  for (const auto& [rule, kind, inNamespace, name, environment] : entries_) {
    Value entry = Value::map({{"rule", rule}, {"kind", kind}, {"namespace", inNamespace}, {"name", name}});
    if (!environment.empty()) entry.set("environment", environment);
    lines.push_back("\n    " + toJson(entry));
  }
  return "{\n  \"version\": 1,\n  \"findings\": [" + join(lines, ",") + "\n  ]\n}\n";
}

}  // namespace podberth
