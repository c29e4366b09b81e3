#include "rules/terraform/module_source.h"

namespace podberth::terraform {
namespace {

std::string_view withoutJson(std::string_view name) {
  return name.substr(0, name.size() - (name.ends_with(".json") ? 5 : 0));
}
std::string_view stemOf(std::string_view name) { return name.substr(0, withoutJson(name).rfind('.')); }

std::string nameOfBlock(const Block& block) { return block.type + "." + join(block.labels, "."); }

// Each argument or nested block of an override takes the place of all those of its name in the original.
void applyOverride(const Block& over, Block& original) {
  const auto kindOf = [](const Block& one) { return one.type == "dynamic" ? join(one.labels) : one.type; };
  for (const auto& [name, expression] : over.arguments) original.arguments[name] = expression;
  for (const Block& nested : over.blocks)
    std::erase_if(original.blocks, [&](const Block& old) { return kindOf(old) == kindOf(nested); });
  original.blocks.insert(original.blocks.end(), over.blocks.begin(), over.blocks.end());
}

}  // namespace

void ModuleSource::add(Block block) {
  if (block.type == "locals") {
    for (const auto& [name, expression] : block.arguments) locals[name] = expression;
  } else {
    positions[nameOfBlock(block)] = blocks.size();
    blocks.push_back(std::move(block));
  }
}

const Block* ModuleSource::find(const std::string& name) const {
  const auto found = positions.find(name);
  return found != positions.end() ? &blocks[found->second] : nullptr;
}

bool isSourceFile(std::string_view name) {
  return !name.starts_with('.') && (withoutJson(name).ends_with(".tf") || withoutJson(name).ends_with(".tofu"));
}

ModuleSource readModuleSource(FileSet& files, const std::string& folder, const std::string& also) {
  const auto isOverride = [](const std::string& name) {
    return stemOf(name) == "override" || stemOf(name).ends_with("_override");
  };
  const auto isLeftOut = [&](const std::string& name) {
    const std::string rival = std::string(stemOf(name)) + (name.ends_with(".json") ? ".tofu.json" : ".tofu");
    return !isSourceFile(name) || (name != rival && std::ranges::binary_search(files.list(folder), rival));
  };
  Strings names = files.list(folder);
  std::erase_if(names, isLeftOut);
  if (!also.empty()) addUnique(names, also);
  std::ranges::stable_partition(names, std::not_fn(isOverride));

  ModuleSource source{folder};
  for (const std::string& name : names) {
    const FileSet::File& file = files.open(joinPath(folder, name));
    source.files.push_back(file.span());
    Block whole = name.ends_with(".json") ? parseJsonSyntax(files, file) : parseHcl(files, file);
    for (Block& block : whole.blocks) {
      const auto original = isOverride(name) ? source.positions.find(nameOfBlock(block)) : source.positions.end();
      if (original != source.positions.end()) {
        applyOverride(block, source.blocks[original->second]);
      } else {
        source.add(std::move(block));
      }
    }
  }
  return source;
}

bool isLocalSource(std::string_view source) {
  return source.starts_with("./") || source.starts_with("../") || source == "." || source == "..";
}

}  // namespace podberth::terraform
