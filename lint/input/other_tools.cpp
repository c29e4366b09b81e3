#include "lint/input/other_tools.h"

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

}  // namespace

std::string_view otherToolOf(const std::string& fileName) {
  const auto* const tool =
      std::ranges::find_if(otherTools(), [&](const OtherTool& one) { return one.files.matches(fileName); });
  return tool != otherTools().end() ? tool->name : "";
}

void mentionOtherTools(const std::map<std::string_view, Strings>& filesByTool, Discovery& discovery) {
  for (const auto& [name, files] : filesByTool) {
    const OtherTool& tool = *std::ranges::find(otherTools(), name, &OtherTool::name);
    discovery.unseen.push_back(
        {{.reason = fmt::format("may make pods, and podberth does not render it: {}", joinSome(files, 3)),
          .remedy = fmt::format("run `{} | podberth lint -`", tool.command),
          .location = Location::ofFile(files.front()),
          .subject = {std::string(name), "source"},
          .isMention = true}});
  }
}

}  // namespace podberth
