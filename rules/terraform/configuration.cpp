#include "rules/terraform/configuration.h"

#include <fmt/format.h>

#include <filesystem>

#include "rules/document/write.h"
#include "rules/terraform/language/types.h"
#include "rules/terraform/terragrunt.h"

namespace podberth::terraform {
namespace {

constexpr int kDeepestModule = 16;
constexpr std::size_t kMostInstances = 2000;
constexpr std::size_t kStepsPerInstance = 50;

// What is marked so is never evaluated, so that it cannot be printed.
bool isSensitive(const Block& block) {
  return block.literal("sensitive") == "true" || block.literal("ephemeral") == "true";
}

std::string addressOf(const Module& module, const Block& block, const HclValue& key) {
  std::string address = module.caller != nullptr ? module.caller->address + "." : "";
  address += (block.type == "resource" ? "" : block.type + ".") + join(block.labels, ".");
  if (key.isNull() || key.isUnknown()) return address;
  return fmt::format("{}[{}]", address, key.kind() == Kind::String ? inQuotes(key.text()) : key.text());
}

}  // namespace

Instance::Instance(Module& owner, const Block& written, HclValue ownKey, HclValue each)
    : module(owner),
      block(written),
      key(std::move(ownKey)),
      address(addressOf(owner, written, key)),
      scope_(owner.scope.with(written.argument("for_each") != nullptr ? "each" : "count", std::move(each))) {}

HclValue Instance::argument(const std::string& name) {
  const Expression* written = block.argument(name);
  if (written == nullptr) return HclValue::null();
  const auto [entry, isNew] = arguments_.try_emplace(name);
  if (isNew) entry->second = module.configuration.evaluator.evaluate(*written, scope_);
  return entry->second;
}

HclValue Instance::values() const {
  HclValue all = module.configuration.evaluator.evaluateBody(block, scope_);
  module.configuration.evaluator.charge(all.weight(), block.header);
  return all;
}

HclValue Instance::providerSettings() const {
  const Expression* chosen = block.argument("provider");
  const std::string type = block.labels.empty() ? "" : block.labels.front();
  return module.providerSettings(chosen != nullptr ? dottedName(*chosen) : type.substr(0, type.find('_')));
}

HclValue Instance::attribute(const Block& body, const std::string& name) {
  Evaluator& evaluator = module.configuration.evaluator;
  if (const Expression* written = body.argument(name)) {
    const HclValue value = &body == &block ? argument(name) : evaluator.evaluate(*written, scope_);
    return value.isNull() ? HclValue() : value;
  }
  evaluator.charge(body.blocks.size(), body.header);
  HclValues nested;
  for (const Block& one : body.blocks) {
    if (one.type == "dynamic" && contains(one.labels, name)) return {};
    if (one.type == name)
      nested.push_back(HclValue::lazy([this, &one](const std::string& inner) { return attribute(one, inner); }));
  }
  return nested.empty() ? HclValue() : HclValue::sequence(Kind::Tuple, std::move(nested));
}

HclValue Instance::reference() {
  HclValue whole = HclValue::lazy([this](const std::string& name) {
    if (Module* inner = called()) return inner->output(name);
    HclValue value = block.type == "module" ? HclValue() : attribute(block, name);
    value.instance = this;
    return value;
  });
  whole.instance = this;
  return whole;
}

Module* Instance::called() {
  const ModuleSource* source = called_ ? nullptr : module.configuration.calledBy(block, module.source);
  if (source != nullptr) {
    if (module.depth == kDeepestModule)
      throw module.configuration.files.error(
          block.header, fmt::format("modules call each other deeper than the limit of {} levels", kDeepestModule));
    called_ = std::make_unique<Module>(module.configuration, *source, this);
  }
  return called_.get();
}

Module::Module(Configuration& whole, const ModuleSource& written, Instance* call)
    : configuration(whole),
      source(written),
      caller(call),
      depth(call != nullptr ? call->module.depth + 1 : 0),
      scope{[this](const std::string& kind) { return named(kind); }} {}

// Unknown while it is being worked out, which ends a cycle.
HclValue Module::once(const std::string& name, const std::function<HclValue()>& compute) {
  const auto [entry, isNew] = known_.try_emplace(name);
  if (isNew) entry->second = compute();
  return entry->second;
}

HclValue Module::named(const std::string& kind) {
  return HclValue::lazy([this, kind](const std::string& name) {
    if (kind == "terraform") return name == "workspace" ? configuration.workspace_ : HclValue();
    if (kind == "path") {
      const auto below = std::filesystem::path(source.folder).lexically_relative(configuration.folder());
      return name == "cwd" ? HclValue() : HclValue::string(name == "module" ? below.string() : ".");
    }
    if (kind == "data")
      return HclValue::lazy([this, name](const std::string& own) { return referenceTo("data." + name + "." + own); });
    if (kind == "var") return once("var." + name, [&] { return variable(name); });
    if (kind != "local") return referenceTo((kind == "module" ? "" : "resource.") + kind + "." + name);
    return once("local." + name, [&] {
      const auto found = source.locals.find(name);
      return found != source.locals.end() ? configuration.evaluator.evaluate(*found->second, scope) : HclValue();
    });
  });
}

HclValue Module::variable(const std::string& name) {
  const Block* declared = source.find("variable." + name);
  const RootVariables& root = configuration.variables_;
  std::optional<HclValue> given;
  if (declared != nullptr && isSensitive(*declared)) return {};
  if (caller != nullptr && caller->block.argument(name) != nullptr) given = caller->argument(name);
  if (caller == nullptr && root.given.contains(name)) given = root.given.at(name);
  // Terragrunt and the like may write the declaration.
  if (declared == nullptr) return given.value_or(HclValue());
  const Expression* fallback = declared->argument("default");
  if (given && given->isNull() && declared->literal("nullable") == "false") given.reset();
  if (!given && (fallback == nullptr || (caller == nullptr && root.mayBeMore))) return {};

  Evaluator& evaluator = configuration.evaluator;
  HclValue value = given ? *given : evaluator.evaluate(*fallback, {});
  if (caller == nullptr && root.given.empty()) value.fromDefault = declared;
  const Expression* type = declared->argument("type");
  if (type == nullptr) return value;
  try {
    HclValue converted = evaluator.bounded(type->span, [&] { return convert(value, evaluator.evaluateType(*type)); });
    evaluator.charge(converted.weight(), type->span);
    return converted;
  } catch (const Invalid&) {
    return {};
  }
}

HclValue Module::output(const std::string& name) {
  const Block* block = source.find("output." + name);
  const Expression* value = block != nullptr && !isSensitive(*block) ? block->argument("value") : nullptr;
  return once("output." + name,
              [&] { return value != nullptr ? configuration.evaluator.evaluate(*value, scope) : HclValue(); });
}

std::deque<Instance>& Module::instancesOf(const Block& block) {
  const auto [entry, isNew] = instances_.try_emplace(&block);
  std::deque<Instance>& all = entry->second;
  if (!isNew) return all;
  Evaluator& evaluator = configuration.evaluator;
  const auto add = [&](const HclValue& key, const std::function<HclValue()>& each) {
    evaluator.charge(kStepsPerInstance + key.weight(), block.header);
    all.emplace_back(*this, block, key, evaluator.bounded(block.header, each));
  };
  const auto nothing = [] { return HclValue(); };
  if (const Expression* forEach = block.argument("for_each")) {
    const HclValue collection = evaluator.evaluate(*forEach, scope);
    if (!collection.isCollection()) add({}, nothing);
    for (std::size_t i = 0; i < collection.items().size(); ++i) {
      HclValue item = collection.items()[i];
      item.inherit(collection);
      const HclValue key = collection.isMapping() ? keyOf(collection, i) : item;
      add(key, [&] { return HclValue::mapping(Kind::Object, {{"key", key}, {"value", item}}); });
    }
  } else if (const Expression* written = block.argument("count")) {
    const auto count = parseInteger(evaluator.evaluate(*written, scope).text());
    if (!count) add({}, nothing);
    for (std::int64_t i = 0; i < count.value_or(0); ++i) {
      const HclValue index = HclValue::number(static_cast<double>(i));
      add(index, [&] { return HclValue::mapping(Kind::Object, {{"index", index}}); });
    }
  } else {
    add(HclValue::null(), nothing);
  }
  return all;
}

HclValue Module::referenceTo(const std::string& name) {
  const Block* block = source.find(name);
  if (block == nullptr) return {};
  return once(name, [&] {
    HclValues items;
    Members members;
    for (Instance& instance : instancesOf(*block)) {
      if (instance.key.isNull()) return instance.reference();
      if (instance.key.isUnknown()) {
        HclValue any;
        any.instance = &instance;
        return any;
      }
      members[instance.key.text()] = items.emplace_back(instance.reference());
    }
    return block->argument("for_each") != nullptr ? HclValue::mapping(Kind::Object, members)
                                                  : HclValue::sequence(Kind::Tuple, std::move(items));
  });
}

HclValue Module::providerSettings(const std::string& name) {
  return once("provider." + name, [&] {
    for (const Block& block : source.blocks) {
      const std::string alias = block.type == "provider" ? block.literal("alias") : "";
      if (block.type == "provider" && join(block.labels) + (alias.empty() ? "" : "." + alias) == name)
        return configuration.evaluator.evaluateBody(block, scope);
    }
    if (caller == nullptr) return HclValue();
    const Expression* passed = caller->block.argument("providers");
    if (const auto* map = passed != nullptr ? passed->as<syntax::Object>() : nullptr) {
      for (const auto& [inner, outer] : map->members) {
        if (dottedName(*inner) == name) return caller->module.providerSettings(dottedName(*outer));
      }
    }
    return caller->module.providerSettings(name);
  });
}

Configuration::Configuration(const Root& root, FileReader read, FolderLister list)
    : files(std::move(read), std::move(list)), evaluator(files, root.path) {
  const std::string name = std::filesystem::path(root.path).filename().string();
  const bool isFile =
      (isSourceFile(name) || name.ends_with(".tf") || name == kTerragruntFile) && files.list(root.path).empty();
  const std::string own = isFile ? folderOf(root.path) : joinPath("", root.path);
  const bool isOneFile = isFile && name != kTerragruntFile;
  Members inputs;
  isTerragrunt_ = !isOneFile && files.exists(joinPath(own, std::string(kTerragruntFile)));
  if (isTerragrunt_) useTerragrunt(own, inputs);
  if (rootSource_ == nullptr) rootSource_ = &(sources_[own] = readModuleSource(files, own, isOneFile ? name : ""));
  if (isOneFile) onlyFile_ = files.open(joinPath(own, name)).span();
  evaluator.setFolder(folder());

  const bool mayBeMore = variables_.mayBeMore;
  variables_ = readRootVariables(evaluator, own, root, std::move(inputs));
  variables_.mayBeMore = variables_.mayBeMore || mayBeMore;
  if (!root.workspace.empty()) workspace_ = HclValue::string(root.workspace);
  root_ = std::make_unique<Module>(*this, *rootSource_, nullptr);
}

void Configuration::useTerragrunt(const std::string& folder, Members& inputs) {
  evaluator.setFolder(folder);
  const TerragruntUnit unit = readTerragrunt(evaluator, folder);
  inputs = unit.inputs;
  variables_.mayBeMore = unit.mayHaveMoreInputs;
  if (!unit.source) return;
  const std::string& source = unit.source->text();
  if (unit.source->kind() == Kind::String && (isLocalSource(source) || source.starts_with(kWorkingFolder))) {
    const std::string local = evaluator.resolve(contains(source, '\0') ? "." : source);
    if (!files.list(local).empty()) {
      rootSource_ = &(sources_[local] = readModuleSource(files, local));
      return;
    }
  }
  // A module that is not here is like a call of it. With inputs that cannot be told, so is its source.
  Block call{"module", {std::filesystem::path(folder).filename().string()}, unit.source->origin, unit.span};
  Members arguments = unit.inputs;
  arguments["source"] = unit.mayHaveMoreInputs ? HclValue() : *unit.source;
  for (const auto& [name, value] : arguments)
    call.arguments[name] = std::make_shared<const Expression>(Expression{syntax::Literal{value}, value.origin});
  ModuleSource& made = sources_[folder] = readModuleSource(files, folder);
  made.add(std::move(call));
  rootSource_ = &made;
}

const ModuleSource* Configuration::calledBy(const Block& block, const ModuleSource& from) {
  const std::string source = block.type == "module" ? block.literal("source") : "";
  if (!isLocalSource(source)) return nullptr;
  const std::string path = joinPath(from.folder, source);
  if (!sources_.contains(path)) {
    if (std::ranges::none_of(files.list(path), isSourceFile)) return nullptr;
    sources_.emplace(path, readModuleSource(files, path));
    evaluator.charge(kStepsPerInstance * sources_.at(path).blocks.size(), block.header);
  }
  return &sources_.at(path);
}

void Configuration::reach(const ModuleSource& from, int depth, std::set<const ModuleSource*>& reached) {
  for (const Block& block : from.blocks) {
    const ModuleSource* called = depth < kDeepestModule ? calledBy(block, from) : nullptr;
    if (called != nullptr && reached.insert(called).second) reach(*called, depth + 1, reached);
  }
}

void Configuration::gather(Module& module, const BlockTest& isWanted, std::vector<Instance*>& found) {
  const auto isOfUse = [&](const Block& block, const ModuleSource& source) {
    const bool isResource = block.type == "resource" && block.labels.size() == 2;
    return (isResource || (block.type == "module" && calledBy(block, source) == nullptr)) && isWanted(block);
  };
  const auto holdsWanted = [&](const ModuleSource& start) {
    const auto [entry, isNew] = holdsWanted_.try_emplace(&start);
    std::set<const ModuleSource*> reached{&start};
    if (isNew) reach(start, 0, reached);
    for (const ModuleSource* source : isNew ? reached : std::set<const ModuleSource*>()) {
      const auto test = [&](const Block& block) { return isOfUse(block, *source); };
      entry->second = entry->second || std::ranges::any_of(source->blocks, test);
    }
    return entry->second;
  };
  for (const Block& block : module.source.blocks) {
    evaluator.charge(1, block.header);
    if (module.caller == nullptr && onlyFile_ &&
        (block.span.begin < onlyFile_->begin || block.span.end > onlyFile_->end))
      continue;
    const ModuleSource* called = calledBy(block, module.source);
    if (called != nullptr ? !holdsWanted(*called) : !isOfUse(block, module.source)) continue;
    for (Instance& instance : module.instancesOf(block)) {
      if (called != nullptr) gather(*instance.called(), isWanted, found);
      if (called == nullptr) found.push_back(&instance);
      if (found.size() > kMostInstances)
        throw files.error(block.header, fmt::format("this makes more than the limit of {} resources", kMostInstances));
    }
  }
}

std::vector<Instance*> Configuration::instances(const BlockTest& isWanted) {
  holdsWanted_.clear();
  std::vector<Instance*> found;
  gather(*root_, isWanted, found);
  return found;
}

Strings Configuration::localModules() {
  std::set<const ModuleSource*> reached;
  reach(*rootSource_, 0, reached);
  Strings folders;
  for (const ModuleSource* source : reached) folders.push_back(source->folder);
  std::ranges::sort(folders);
  return folders;
}

Strings Configuration::unsetVariables() const {
  Strings names;
  for (const Block& block : rootSource_->blocks) {
    if (block.type != "variable" || isSensitive(block)) continue;
    const auto given = variables_.given.find(join(block.labels));
    if (given != variables_.given.end() ? given->second.isUnknown() : block.argument("default") == nullptr)
      names.push_back(join(block.labels));
  }
  return names;
}

}  // namespace podberth::terraform
