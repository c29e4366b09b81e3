#include "lint/input/render.h"

#include <fmt/format.h>

#include "lint/input/kustomization.h"
#include "lint/io/files.h"
#include "lint/io/process.h"

namespace podberth {
namespace {

// So that no tool takes the folder for an option, a repository's chart or a URL.
std::string asArgument(const std::string& path) { return path.starts_with('/') ? path : "./" + path; }

// helm reads each --values as a line of CSV.
std::string csvField(const std::string& text) {
  std::string field = "\"";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return field + "\"";
}

// Both tools may quote the object that they choked on.
std::string complaintOf(const ProcessResult& result) {
  constexpr std::size_t kLongest = 600;
  std::string_view text = trim(result.errors);
  text = text.substr(0, text.find("\n\nUse --debug"));
  const std::string lower = lowercase(text);
  if (mentions(lower, "secret") && (mentions(lower, "data") || mentions(lower, "literal"))) {
    return "its message is left out, since it may quote a Secret";
  }
  Words lines = split(prefix(text, kLongest), '\n');
  for (std::string_view& line : lines) line = trim(line);
  return join(lines, " ");
}

SourcePtr rendered(const Input& input, const fs::path& marker, std::string_view tool,
                   std::optional<ProcessResult> result) {
  const Location location = Location::ofFile(tidy(marker));
  if (!result)
    throw InputError(location, fmt::format("cannot render {}: {} is not on PATH", input.path, tool),
                     fmt::format("install {}, or pass --no-render", tool));
  if (!result->succeeded) {
    throw InputError(location, fmt::format("{} cannot render {}: {}", tool, input.path, complaintOf(*result)),
                     input.kind == Input::Kind::Chart
                         ? "give it the values that it needs with --values, or list it under `exclude`"
                         : "correct it, or pipe your own rendering to `podberth lint -`");
  }
  return makeSource(input.path + " (rendered)", std::move(result->output));
}

}  // namespace

SourcePtr load(const Input& input, const Options& options) {
  if (input.kind == Input::Kind::File) return readFile(input.path);
  if (input.kind == Input::Kind::StandardInput) return readStandardInput();
  const std::string folder = asArgument(input.path);
  if (input.kind == Input::Kind::Kustomization) {
    auto result = runProgram({"kustomize", "build", folder});
    if (!result) result = runProgram({"kubectl", "kustomize", folder});
    return rendered(input, kustomizationFileIn(input.path).value_or(input.path), "kustomize", std::move(result));
  }
  Strings command{"helm", "template", folder};
  for (const std::string& values : options.values) command.push_back("--values=" + csvField(asArgument(values)));
  if (!options.inNamespace.empty()) command.push_back("--namespace=" + options.inNamespace);
  return rendered(input, fs::path(input.path) / "Chart.yaml", "helm", runProgram(std::move(command)));
}

}  // namespace podberth
