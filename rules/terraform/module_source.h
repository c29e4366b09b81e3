#pragma once

#include "rules/terraform/language/syntax.h"

namespace podberth::terraform {

// The files of one module as they are written, with its overrides applied.
struct ModuleSource {
  std::string folder;
  std::vector<Span> files;
  std::vector<Block> blocks;
  std::map<std::string, ExpressionPtr, std::less<>> locals;
  // Of each block, by "variable.size", "module.eks", "data.aws_ami.base" and so on.
  std::map<std::string, std::size_t> positions;

  void add(Block block);
  const Block* find(const std::string& name) const;
};

// Whether Terraform or OpenTofu reads a file of this name as a part of its folder's module.
bool isSourceFile(std::string_view name);
// With `also`, a file of the folder that is read whatever its name. Throws InputError.
ModuleSource readModuleSource(FileSet& files, const std::string& folder, const std::string& also = {});
// Whether a module's `source` is a folder of the same checkout.
bool isLocalSource(std::string_view source);

}  // namespace podberth::terraform
