#include "lint/load/named_workload.h"

#include <fmt/format.h>

namespace podberth {

std::vector<EffectiveWorkload> workloadsNamed(const std::string& name, const Evaluation& evaluation) {
  std::vector<EffectiveWorkload> found;
  const std::string lower = lowercase(name);
  for (const EffectiveWorkload& workload : evaluation.workloads()) {
    const Object& object = *workload->object;
    const std::string qualified = fmt::format("{}/{}", object.effectiveNamespace(), object.name);
    const std::string kind = lowercase(object.kind) + "/";
    if (name != object.name && name != qualified && lower != kind + object.name && lower != kind + qualified) continue;
    if (!found.empty() && found.back()->object == &object) found.pop_back();
    found.push_back(workload);
  }
  return found;
}

EffectiveWorkload workloadNamed(const std::string& name, std::string_view flag, const Evaluation& evaluation) {
  const std::vector<EffectiveWorkload> found = workloadsNamed(name, evaluation);
  if (found.empty()) {
    StringViews names;
    Strings templates;
    for (const EffectiveWorkload& workload : evaluation.workloads()) {
      names.emplace_back(workload->object->name);
      if (workload->lifetime == Lifetime::Template) addUnique(templates, workload->object->name);
    }
    const auto meant = nearest(name, names);
    std::string help = templates.empty() ? "`podberth explain` lists the workloads"
                                         : "the templates here are " + joinSome(templates, 20);
    if (meant) help = fmt::format("did you mean {}?", *meant);
    throw InputError({}, fmt::format("{}: no workload is called {}", flag, name), help);
  }
  if (found.size() > 1) {
    Strings choices;
    for (const EffectiveWorkload& one : found)
      choices.push_back(
          fmt::format("{}/{}/{}", one->object->kind, one->object->effectiveNamespace(), one->object->name));
    throw InputError({}, fmt::format("{}: {} workloads are called {}", flag, found.size(), name),
                     "write one of " + joinSome(choices));
  }
  if (found.front()->isDaemon())
    throw InputError({}, fmt::format("{}: {} has one pod on each node, and no number of its own", flag,
                                     found.front()->object->title()));
  return found.front();
}

std::vector<std::pair<std::string, std::int64_t>> readScale(const Strings& settings) {
  std::vector<std::pair<std::string, std::int64_t>> counts;
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.rfind('=');
    const auto count = equals != std::string::npos ? parseInteger(setting.substr(equals + 1)) : std::nullopt;
    if (!count || *count != asCount(*count))
      throw InputError({}, "--scale " + setting + " gives no number of pods", "write it as NAME=COUNT, such as web=12");
    counts.emplace_back(setting.substr(0, equals), *count);
  }
  return counts;
}

}  // namespace podberth
