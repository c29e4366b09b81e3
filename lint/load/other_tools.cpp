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

const std::array<OtherTool, 3>& otherTools() {
  static const std::array<OtherTool, 3> kTools{
      {{"jsonnet", Pattern(R"(.*\.jsonnet)"), "jsonnet -y FILE"},
       {"CUE", Pattern(R"(.*\.cue)"), "cue export --out yaml"},
       {"helmfile", Pattern(R"(helmfile.*\.(ya?ml|gotmpl))"), "helmfile template"}}};
  return kTools;
}

const OtherTool* otherToolOf(const std::string& name) {
  const auto* tool = std::ranges::find_if(otherTools(), [&](const OtherTool& one) { return one.files.matches(name); });
  return tool != otherTools().end() ? tool : nullptr;
}

class OtherToolsFinder final : public Finder {
 public:
  bool wants(const std::string& name) const override { return otherToolOf(name) != nullptr; }

  bool take(const std::string& path, Walk& /*walk*/) override {
    const OtherTool* tool = otherToolOf(fs::path(path).filename().string());
    if (tool != nullptr) files_[tool].push_back(path);
    return tool != nullptr;
  }

  void finish(Walk& walk) override {
    for (const auto& [tool, files] : files_) {
      walk.found.unseen.push_back(
          {{.reason = fmt::format("may make pods, and podberth does not render it: {}", joinSome(files, 3)),
            .remedy = fmt::format("run `{} | podberth lint -`", tool->command),
            .location = Location::ofFile(files.front()),
            .subject = {std::string(tool->name), "source"},
            .isMention = true}});
    }
  }

 private:
  std::map<const OtherTool*, Strings> files_;
};

}  // namespace

std::unique_ptr<Finder> otherToolsFinder() { return std::make_unique<OtherToolsFinder>(); }

}  // namespace podberth
