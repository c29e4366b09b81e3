#include "lint/render/kustomize.h"

#include <algorithm>
#include "lint/input/kustomization.h"
#include "lint/io/files.h"
#include "lint/io/scratch.h"
#include "lint/render/secret_copies.h"
#include "lint/render/substitute.h"
#include "lint/render/tools.h"
#include "rules/document/parser/parse.h"
#include "rules/document/parser/split.h"
#include "rules/document/write.h"

namespace podberth {

namespace {

std::optional<ProcessResult> runKustomize(const std::string& folder, const Strings& arguments) {
  const auto build = [&](Strings command) {
    command.insert(command.end(), arguments.begin(), arguments.end());
    return runProgram(std::move(command));
  };
  auto result = build({"kustomize", "build", folder});
  return result ? std::move(result) : build({"kubectl", "kustomize", folder});
}

// As Flux and Argo CD edit the file: lists and maps are added to, an image is set by its name, and all else replaces.
Value editedKustomization(const Input& input) {
  Value root = Value::map();
  const auto file = kustomizationFileIn(input.path);
  for (const Chunk& chunk : file ? splitDocuments(readFile(file->string())) : std::vector<Chunk>())
    mergeInto(root, parseChunk(chunk));
  for (const Value& edit : input.kustomize.edits.members()) {
    Value* known = root.find(edit.key);
    if (known != nullptr && known->isMap() && edit.isMap()) {
      mergeInto(*known, edit);
    } else if (known != nullptr && known->isList() && edit.isList()) {
      for (const Value& item : edit.items()) {
        if (item.has("name"))
          std::erase_if(known->children, [&](const Value& old) { return old["name"].text == item["name"].text; });
        known->append(item);
      }
    } else {
      root.set(edit.key, edit);
    }
  }
  return root;
}

// Links to all that is around the folder, so that its kustomization can be replaced and its relative paths still hold.
fs::path mirrorAround(const Input& input, const Scratch& scratch) {
  fs::path real = input.boundary;
  fs::path copy = scratch.path() / "checkout";
  const fs::path relative = fs::path(identityOf(input.path)).lexically_relative(real);
  const auto link = [&](const StringViews& except) {
    fs::create_directory(copy);
    for (const std::string& name : namesIn(real)) {
      if (!contains(except, name)) fs::create_symlink(real / name, copy / name);
    }
  };
  for (const fs::path& step : relative == "." ? fs::path() : relative) {
    link({step.native()});
    real /= step;
    copy /= step;
  }
  link({"kustomization.yaml", "kustomization.yml", "Kustomization"});
  return copy;
}

std::string build(const Input& input, const InputOptions& options) {
  const fs::path marker = kustomizationFileIn(input.path).value_or(input.path);
  if (input.kustomize.edits.isEmpty())
    return outputOf(runKustomize(asArgument(input.path), options.kustomizeArguments), "kustomize", input, marker);
  const Scratch scratch;
  const fs::path folder = mirrorAround(input, scratch);
  scratch.write(folder / "kustomization.yaml", toJson(editedKustomization(input)));
  // Every file that it names has been found to lie within the repository.
  Strings arguments = options.kustomizeArguments;
  arguments.emplace_back("--load-restrictor=LoadRestrictionsNone");
  auto result = runKustomize(folder.string(), arguments);
  const std::string copy = (scratch.path() / "checkout").string();
  for (std::size_t at = 0; result && (at = result->errors.find(copy, at)) != std::string::npos;
       at += input.boundary.size())
    result->errors.replace(at, copy.size(), input.boundary);
  const std::string text = outputOf(std::move(result), "kustomize", input, marker);
  return input.kustomize.substitution ? substituted(text, *input.kustomize.substitution) : text;
}

Fingerprint fingerprintOf(const Input& input) {
  Fingerprint key;
  key.addProgram("kustomize");
  key.addProgram("kubectl");
  key.add(input.path);
  key.add(toJson(input.kustomize.edits));
  if (const auto& substitution = input.kustomize.substitution)
    key.add(toJson(Value::list(
        {toValue(substitution->variables), Value::listOf(substitution->hidden), substitution->isIncomplete})));
  for (const Strings* files : {&input.resourceFiles, &input.otherFiles}) {
    for (const std::string& file : *files) key.addFile(file);
  }
  return key;
}

}  // namespace

void listParts(Input& input) {
  Kustomization parts = Kustomization::read(input.path, input.kustomize.edits);
  input.resourceFiles = std::move(parts.resourceFiles);
  input.otherFiles = std::move(parts.otherFiles);
  input.folders = std::move(parts.folders);
  input.kustomize.hasRemotes = parts.hasRemotes;
}

std::string renderKustomization(Input& input, const InputOptions& options) {
  for (const Strings* files : {&input.folders, &input.resourceFiles, &input.otherFiles}) {
    if (!std::ranges::all_of(*files, [&](const std::string& file) { return mayRead(file, input); })) return {};
  }
  if (input.deployer && input.kustomize.hasRemotes && !options.fetchCharts) {
    input.gaps.push_back(
        {"has a kustomization that names a remote base or file", "pass --fetch-charts to let kustomize download it"});
    return {};
  }
  const SecretCopies copies(input.otherFiles);
  // What a plugin, a chart or a remote base gives cannot be told from the files.
  const bool isRepeatable = options.kustomizeArguments.empty() && !input.kustomize.hasRemotes && copies.isEmpty();
  try {
    return renderOnce(isRepeatable ? std::optional(fingerprintOf(input)) : std::nullopt,
                      [&] { return copies.hiddenIn(build(input, options), input.resourceFiles); });
  } catch (const InputError& fault) {
    // That is a setting of the cluster's Argo CD, and no fault of the repository's.
    if (!input.deployer || !mentions(fault.help, "--enable-helm")) throw;
    input.gaps.push_back({"has a kustomization that renders a Helm chart", fault.help});
    return {};
  }
}

std::string postRendered(const std::string& text, Value kustomization, const Input& input) {
  const Scratch scratch;
  scratch.write("chart.yaml", text);
  kustomization.set("resources", Value::list({"chart.yaml"}));
  scratch.write("kustomization.yaml", toJson(kustomization));
  return outputOf(runKustomize(scratch.path().string(), {}), "kustomize", input, input.path);
}

}  // namespace podberth
