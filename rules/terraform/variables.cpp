#include "rules/terraform/variables.h"

#include "rules/terraform/language/encodings.h"
#include "rules/terraform/module_source.h"

namespace podberth::terraform {
namespace {

bool isTfvars(std::string_view name) { return name.ends_with(".tfvars") || name.ends_with(".tfvars.json"); }

Members variablesOf(Evaluator& evaluator, const Value& document, std::uint32_t base) {
  const auto originOf = [&](const Value& part) {
    const Span own = pointedSpan(part);
    return Span{base + own.begin, base + own.end};
  };
  Members members;
  for (const Value& member : document.members())
    members[member.key] = evaluator.bounded(originOf(member), [&] { return fromDocument(member, originOf); });
  return members;
}

Members variablesIn(Evaluator& evaluator, const FileSet::File& file) {
  if (file.source->name.ends_with(".json") || trim(file.source->text).starts_with('{'))
    return variablesOf(evaluator, parseJsonFile(evaluator.files(), file), file.base);
  const Block whole = parseHcl(evaluator.files(), file);
  if (!whole.blocks.empty())
    throw evaluator.files().error(whole.blocks.front().header, "invalid HCL: expected = after the name");
  Members members;
  for (const auto& [name, expression] : whole.arguments) members[name] = evaluator.evaluate(*expression, {});
  return members;
}

// As in prod.tfvars, envs/prod.tfvars or envs/prod/terraform.tfvars. A folder with Terraform source keeps its own.
void findOtherTfvars(FileSet& files, const std::string& folder, int level, Strings& found) {
  constexpr int kDeepest = 2;
  if (level > 0 && std::ranges::any_of(files.list(folder), isSourceFile)) return;
  for (const std::string& name : files.list(folder)) {
    if (name.starts_with('.') || isSourceFile(name) || (level == 0 && isAutomaticTfvars(name))) continue;
    if (isTfvars(name)) {
      found.push_back(joinPath(folder, name));
    } else if (level < kDeepest) {
      findOtherTfvars(files, joinPath(folder, name), level + 1, found);
    }
  }
}

}  // namespace

bool isAutomaticTfvars(std::string_view name) {
  return !name.starts_with('.') && isTfvars(name) &&
         (name.starts_with("terraform.tfvars") || mentions(name, ".auto.tfvars"));
}

RootVariables readRootVariables(Evaluator& evaluator, const std::string& folder, const Root& root, Members lowest) {
  FileSet& files = evaluator.files();
  RootVariables variables{std::move(lowest)};
  const auto take = [&](const std::string& path, bool isUsed) {
    try {
      for (auto& [name, value] : variablesIn(evaluator, files.open(path)))
        variables.given[name] = isUsed ? std::move(value) : HclValue();
    } catch (const EncryptedInput& error) {
      variables.given.clear();
      variables.mayBeMore = true;
      variables.notices.emplace_back(error.location,
                                     "the file is encrypted, so the variables that it may set are unknown");
    } catch (const InputError& error) {
      if (isUsed) throw;
      variables.notices.push_back(error);
    }
  };
  // With no file named, Terraform may be run with any of these.
  Strings others;
  if (root.varFiles.empty()) findOtherTfvars(files, folder, 0, others);
  for (const std::string& path : others) take(path, false);

  Strings automatic = files.list(folder);
  std::erase_if(automatic, std::not_fn(isAutomaticTfvars));
  std::ranges::stable_partition(automatic, [](const std::string& name) { return !mentions(name, ".auto."); });
  for (const std::string& name : automatic) take(joinPath(folder, name), true);
  for (const std::string& path : root.varFiles) take(path, true);
  if (!root.vars.isEmpty()) {
    const auto base = files.add(root.varsChunk.source).base + static_cast<std::uint32_t>(root.varsChunk.begin);
    for (auto& [name, value] : variablesOf(evaluator, root.vars, base)) variables.given[name] = std::move(value);
  }
  return variables;
}

Value parseTfvars(const SourcePtr& source) {
  FileSet files({}, {});
  Evaluator evaluator(files, ".");
  const FileSet::File& file = files.add(source);
  return toDocument(
      evaluator.bounded({0, 1}, [&] { return HclValue::mapping(Kind::Object, variablesIn(evaluator, file)); }));
}

}  // namespace podberth::terraform
