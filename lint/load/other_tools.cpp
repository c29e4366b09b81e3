#include "lint/load/other_tools.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>

namespace podberth {

namespace {

struct OtherTool {
  std::string_view name;
  Pattern files;
  std::string_view command;
};

const std::array<OtherTool, 2>& otherTools() {
  static const std::array<OtherTool, 2> kTools{{{"jsonnet", Pattern(R"(.*\.jsonnet)"), "jsonnet -y FILE"},
                                                {"CUE", Pattern(R"(.*\.cue)"), "cue export --out yaml"}}};
  return kTools;
}

const OtherTool* otherToolOf(const std::string& name) {
  const auto* tool = std::ranges::find_if(otherTools(), [&](const OtherTool& one) { return one.files.matches(name); });
  return tool != otherTools().end() ? tool : nullptr;
}

class OtherToolsFinder final : public Finder {
 public:
  bool wants(const std::string& name) const override { return otherToolOf(name) != nullptr; }

  bool take(const std::string& path, Walk& walk) override {
    const OtherTool* tool = otherToolOf(fs::path(path).filename().string());
    if (tool == nullptr) return false;
    walk.found.unseen.push_back({{.remedy = fmt::format("run `{} | podberth lint -`", tool->command),
                                  .location = Location::ofFile(path),
                                  .subject = {std::string(tool->name), "source"},
                                  .isMention = true}});
    return true;
  }
};

}  // namespace

std::unique_ptr<Finder> otherToolsFinder() { return std::make_unique<OtherToolsFinder>(); }

void groupOtherTools(Discovery& discovery, const Setup& setup) {
  std::vector<UnjudgedSource>& unseen = discovery.unseen;
  const auto isOurs = [](const UnjudgedSource& one) { return one.what.isMention && one.what.reason.empty(); };
  if (std::ranges::none_of(unseen, isOurs)) return;
  std::set<std::string> used = discovery.reached;
  std::ranges::transform(setup.loaded.files, std::inserter(used, used.end()), identityOf);
  std::map<std::string, std::pair<Unjudged*, Strings>> byRemedy;
  for (UnjudgedSource& one : unseen) {
    if (!isOurs(one) || used.contains(identityOf(one.what.location.file()))) continue;
    auto& [first, files] = byRemedy.try_emplace(one.what.remedy, &one.what, Strings()).first->second;
    files.emplace_back(one.what.location.file());
  }
  for (const auto& [remedy, group] : byRemedy)
    group.first->reason = "may make pods, and podberth does not render it: " + joinSome(group.second, 3);
  std::erase_if(unseen, isOurs);
}

}  // namespace podberth
