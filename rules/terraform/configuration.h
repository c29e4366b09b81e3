#pragma once

#include <set>

#include "rules/terraform/module_source.h"
#include "rules/terraform/variables.h"

namespace podberth::terraform {

class Configuration;
class Module;

// One of the things that a resource, data source or module call makes: several with count or for_each.
class Instance {
 public:
  // `each` is what the name `each` or `count` stands for.
  Instance(Module& owner, const Block& written, HclValue ownKey, HclValue each);

  // Null if it is not written.
  HclValue argument(const std::string& name);
  // All its arguments and nested blocks.
  HclValue values() const;
  // The settings of the provider that serves it. Unknown if no block has them.
  HclValue providerSettings() const;
  // For other expressions to refer to.
  HclValue reference();
  // Of a module call whose source is a folder that is there.
  Module* called();

  Module& module;
  const Block& block;
  const HclValue key;  // null without count or for_each, and unknown if that is; it then stands for them all
  const std::string address;

 private:
  // Of its block or one inside that. Only its provider knows what is not written.
  HclValue attribute(const Block& body, const std::string& name);

  Scope scope_;
  Members arguments_;
  std::unique_ptr<Module> called_;
};

// One call of a module. Each value in it is worked out when it is first asked for.
class Module {
 public:
  Module(Configuration& whole, const ModuleSource& written, Instance* call);

  std::deque<Instance>& instancesOf(const Block& block);
  HclValue output(const std::string& name);
  // By "kubernetes" or "kubernetes.alias".
  HclValue providerSettings(const std::string& name);

  Configuration& configuration;
  const ModuleSource& source;
  Instance* const caller;  // null for the root
  const int depth;
  const Scope scope;

 private:
  HclValue named(const std::string& kind);
  HclValue once(const std::string& name, const std::function<HclValue()>& compute);
  HclValue variable(const std::string& name);
  HclValue referenceTo(const std::string& name);

  Members known_;
  std::map<const Block*, std::deque<Instance>> instances_;
};

// A root module with its variables, and the local modules that it calls. It needs no `terraform init` or state.
class Configuration {
 public:
  using BlockTest = std::function<bool(const Block&)>;

  // Everything here throws InputError for a file that cannot be read, and at a limit.
  Configuration(const Root& root, FileReader read, FolderLister list);
  Configuration(const Configuration&) = delete;
  Configuration& operator=(const Configuration&) = delete;
  ~Configuration() = default;

  // Of the resources that `isWanted` accepts, and of the calls that it accepts of modules which are not here.
  std::vector<Instance*> instances(const BlockTest& isWanted);
  // The folders of the modules that it calls, directly or not.
  Strings localModules();
  // The root's variables that have neither a value nor a default.
  Strings unsetVariables() const;

  const ModuleSource& rootSource() const { return *rootSource_; }
  // Where Terraform would run, from which relative paths start.
  const std::string& folder() const { return rootSource_->folder; }
  bool isTerragrunt() const { return isTerragrunt_; }
  const std::vector<InputError>& notices() const { return variables_.notices; }

  FileSet files;
  Evaluator evaluator;

 private:
  friend class Instance;
  friend class Module;
  void useTerragrunt(const std::string& folder, Members& inputs);
  // Null unless the block calls a module that is here.
  const ModuleSource* calledBy(const Block& block, const ModuleSource& from);
  void reach(const ModuleSource& from, int depth, std::set<const ModuleSource*>& reached);
  void gather(Module& module, const BlockTest& isWanted, std::vector<Instance*>& found);

  std::map<std::string, ModuleSource> sources_;
  const ModuleSource* rootSource_ = nullptr;
  std::optional<Span> onlyFile_;
  RootVariables variables_;
  HclValue workspace_;
  bool isTerragrunt_ = false;
  std::map<const ModuleSource*, bool> holdsWanted_;
  std::unique_ptr<Module> root_;
};

}  // namespace podberth::terraform
