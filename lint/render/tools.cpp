#include "lint/render/tools.h"

#include <fmt/format.h>
#include "lint/render/secrets.h"

namespace podberth {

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
                     const std::string& advice) {
  const Location location = Location::ofFile(tidy(input.renderer->mainFile(input)));
  if (!result)
    throw InputError(location, fmt::format("cannot render {}: {} is not on PATH", input.path, tool),
                     fmt::format("install {}, or pass --no-render", tool));
  if (!result->succeeded)
    throw InputError(location, fmt::format("{} cannot render {}: {}", tool, input.path, complaintOf(*result)), advice);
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
