#include "lint/render/tools.h"

#include <fmt/format.h>
#include "lint/io/complaint.h"
#include "lint/render/secrets.h"
#include "lint/source/chart_folder.h"

namespace podberth {
namespace {

Strings filesOf(const Input& input) {
  Strings files;
  for (const Strings* some : {&input.files.folders, &input.files.trees, &input.files.manifests, &input.files.settings})
    files.insert(files.end(), some->begin(), some->end());
  for (const std::string& tree : input.files.trees) {
    if (input.boundary.holds(tree)) std::ranges::move(filesOfChart(tree, input.boundary), std::back_inserter(files));
  }
  return files;
}

}  // namespace

std::string asArgument(const std::string& path) { return path.starts_with('/') ? path : "./" + path; }

std::optional<ProcessResult> runRenderer(Strings command, bool mayFetch) {
  // git could also clone from elsewhere on this machine.
  return runProgram(
      std::move(command),
      {.isLimited = true, .isOffline = !mayFetch, .variables = {"GIT_ALLOW_PROTOCOL=https:http:ssh:git"}});
}

bool staysInside(Input& input) {
  const Strings files = filesOf(input);
  const auto outside =
      std::ranges::find_if(files, [&](const std::string& file) { return !input.boundary.holds(file); });
  if (outside != files.end())
    input.gaps.push_back({fmt::format("needs {}, which lies outside this repository", *outside), kAllowIt});
  return outside == files.end();
}

std::string outputOf(std::optional<ProcessResult> result, std::string_view tool, const Input& input,
                     const std::string& advice) {
  const Location location = Location::ofFile(tidy(input.renderer->mainFile(input)));
  if (!result)
    throw InputError(location, fmt::format("cannot render {}: {} is not on PATH", input.path, tool),
                     fmt::format("install {}, or pass --no-render", tool));
  if (result->succeeded) return std::move(result->output);
  const std::string why = result->wasStopped ? result->errors : complaintOf(result->errors, filesOf(input));
  throw InputError(location, fmt::format("{} cannot render {}: {}", tool, input.path, why), advice);
}

std::string renderOnce(const std::optional<Fingerprint>& key, const std::function<std::string()>& render) {
  if (auto known = key ? cachedRender(*key) : std::nullopt) return std::move(*known);
  std::string text = render();
  auto harmless = withoutSecrets(text);
  if (harmless && key) keepRender(*key, *harmless);
  return std::move(harmless).value_or(std::move(text));
}

}  // namespace podberth
