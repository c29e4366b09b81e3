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
  StringViews lines = split(prefix(text, kLongest), '\n');
  for (std::string_view& line : lines) line = trim(line);
  return join(lines, " ");
}

const char* adviceOn(const ProcessResult& result, const Input& input) {
  if (input.kind == Input::Kind::Kustomization) {
    return mentions(result.errors, "--enable-helm") ? "pass --kustomize-arg=--enable-helm"
                                                    : "correct it, or pass what it needs with --kustomize-arg";
  }
  return mentions(result.errors, "missing in charts/")
             ? "run `helm dependency build` there, or list it under `exclude`"
             : "give it the values that it needs, with --values or the policy's `charts`, or list it under `exclude`";
}

SourcePtr rendered(const Input& input, const fs::path& marker, std::string_view tool,
                   std::optional<ProcessResult> result) {
  const Location location = Location::ofFile(tidy(marker));
  if (!result)
    throw InputError(location, fmt::format("cannot render {}: {} is not on PATH", input.path, tool),
                     fmt::format("install {}, or pass --no-render", tool));
  if (!result->succeeded) {
    throw InputError(location, fmt::format("{} cannot render {}: {}", tool, input.path, complaintOf(*result)),
                     adviceOn(*result, input));
  }
  return makeSource(input.path + " (rendered)", std::move(result->output));
}

}  // namespace

SourcePtr load(const Input& input, const InputOptions& options) {
  if (input.kind == Input::Kind::File) return readFile(input.path);
  if (input.kind == Input::Kind::StandardInput) return readStandardInput();
  const std::string folder = asArgument(input.path);
  if (input.kind == Input::Kind::Kustomization) {
    const auto build = [&](Strings command) {
      command.insert(command.end(), options.kustomizeArguments.begin(), options.kustomizeArguments.end());
      return runProgram(std::move(command));
    };
    auto result = build({"kustomize", "build", folder});
    if (!result) result = build({"kubectl", "kustomize", folder});
    return rendered(input, kustomizationFileIn(input.path).value_or(input.path), "kustomize", std::move(result));
  }
  Strings command{"helm", "template", folder};
  for (const Strings* files : {&input.values, &options.values}) {
    for (const std::string& file : *files) command.push_back("--values=" + csvField(asArgument(file)));
  }
  if (!options.inNamespace.empty()) command.push_back("--namespace=" + options.inNamespace);
  return rendered(input, fs::path(input.path) / "Chart.yaml", "helm", runProgram(std::move(command)));
}

}  // namespace podberth
