#include "lint/render/tools.h"

#include <fmt/format.h>
#include "lint/render/secrets.h"

namespace podberth {

namespace {

std::string adviceOn(const ProcessResult& result, std::string_view tool, const Input& input) {
  if (tool != "helm")
    return mentions(result.errors, "--enable-helm") ? "pass --kustomize-arg=--enable-helm"
                                                    : "correct it, or pass what it needs with --kustomize-arg";
  if (mentions(result.errors, "kubeVersion"))
    return "set `kubernetesVersion` in the policy, or `kubeVersion` for this chart under `charts`";
  return input.deployer ? "correct the chart or its values, or list the chart under `exclude`"
                        : "give it the values that it needs, with --values, --set or the policy's `charts`, or list it "
                          "under `exclude`";
}

}  // namespace

std::string asArgument(const std::string& path) { return path.starts_with('/') ? path : "./" + path; }

std::string complaintOf(const ProcessResult& result) {
  constexpr std::size_t kLongest = 600;
  std::string_view text = trim(result.errors);
  text = text.substr(0, text.find("\n\nUse --debug"));
  const std::string lower = lowercase(text);
  if ((mentions(lower, "secret") && (mentions(lower, "data") || mentions(lower, "literal"))) ||
      mentions(lower, "literal source") || (mentions(lower, "env source") && !mentions(lower, "no such file"))) {
    return "its message is left out, since it may quote a Secret";
  }
  StringViews lines = split(prefix(text, kLongest), '\n');
  for (std::string_view& line : lines) line = trim(line);
  return join(lines, " ");
}

std::string outputOf(std::optional<ProcessResult> result, std::string_view tool, const Input& input,
                     const fs::path& marker) {
  const Location location = Location::ofFile(tidy(marker));
  if (!result)
    throw InputError(location, fmt::format("cannot render {}: {} is not on PATH", input.path, tool),
                     fmt::format("install {}, or pass --no-render", tool));
  if (!result->succeeded)
    throw InputError(location, fmt::format("{} cannot render {}: {}", tool, input.path, complaintOf(*result)),
                     adviceOn(*result, tool, input));
  return std::move(result->output);
}

std::string renderOnce(const std::optional<Fingerprint>& key, const std::function<std::string()>& render) {
  if (auto known = key ? cachedRender(*key) : std::nullopt) return std::move(*known);
  std::string text = render();
  auto harmless = withoutSecrets(text);
  if (harmless && key) keepRender(*key, *harmless);
  return std::move(harmless).value_or(std::move(text));
}

bool mayRead(const std::string& file, Input& input) {
  if (isInside(file, input.boundary)) return true;
  input.gaps.push_back({fmt::format("needs {}, which lies outside this repository", file),
                        "render it yourself, and pipe that to `podberth lint -`"});
  return false;
}

}  // namespace podberth
