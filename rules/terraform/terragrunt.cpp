#include "rules/terraform/terragrunt.h"

#include <filesystem>

namespace podberth::terraform {
namespace {

HclValue pathValue(const std::string& path) { return HclValue::string(std::string(kWorkingFolder) + path); }

HclValue relativePath(const std::string& path, const std::string& from) {
  const std::string relative = std::filesystem::path(path).lexically_relative(from).string();
  return relative.empty() ? HclValue() : HclValue::string(relative);
}

HclValue mergeDeeply(const HclValue& base, const HclValue& over) {
  if (base.isSequence() && over.isSequence()) {
    HclValues items = base.items();
    items.insert(items.end(), over.items().begin(), over.items().end());
    return HclValue::sequence(Kind::Tuple, std::move(items)).at(over.origin);
  }
  if (base.isUnknown() && over.isCollection()) return base;
  if (!base.isMapping() || !over.isMapping()) return over;
  Members members = base.asMembers();
  for (const auto& [key, value] : over.asMembers())
    members[key] = members.contains(key) ? mergeDeeply(members[key], value) : value;
  return HclValue::mapping(Kind::Object, members).at(over.origin);
}

class TerragruntReader {
 public:
  TerragruntReader(Evaluator& evaluator, std::string folder) : evaluator_(evaluator), folder_(std::move(folder)) {}

  TerragruntUnit read() {
    Config& own = open(joinPath(folder_, std::string(kTerragruntFile)));
    TerragruntUnit unit{.span = own.body.span};
    for (const Block& block : own.body.blocks) {
      if (block.type != "include" || block.literal("merge_strategy") == "no_merge") continue;
      Config* included = includedBy(block, own);
      unit.mayHaveMoreInputs = unit.mayHaveMoreInputs || included == nullptr;
      if (included != nullptr) layOver(*included, false, unit);
      isDeep_ = isDeep_ || block.literal("merge_strategy") == "deep";
    }
    layOver(own, isDeep_, unit);
    return unit;
  }

 private:
  struct Config {
    std::string path;
    Block body;
    Scope scope;
    Members known;
  };

  Config& open(const std::string& path) {
    if (configs_.contains(path)) return configs_.at(path);
    Block body = parseHcl(evaluator_.files(), evaluator_.files().open(path));
    Config& config = configs_[path] = {path, std::move(body)};
    config.scope.names = [this, &config](const std::string& name) { return named(name, config); };
    config.scope.functions = [this, &config](const std::string& name, const HclValues& arguments) {
      return call(name, arguments, config);
    };
    return config;
  }

  Config* find(const HclValue& path) {
    if (path.kind() != Kind::String) return nullptr;
    try {
      const std::string resolved = evaluator_.resolve(path.text());
      return evaluator_.files().exists(resolved) ? &open(resolved) : nullptr;
    } catch (const NotKnown&) {
      return nullptr;
    }
  }

  Config* includedBy(const Block& include, Config& own) {
    return find(once(own, "include " + join(include.labels), include.argument("path")));
  }

  // Unknown while it is being worked out, which ends a cycle.
  HclValue once(Config& config, const std::string& name, const Expression* expression) {
    const auto [entry, isNew] = config.known.try_emplace(name);
    if (isNew && expression != nullptr) entry->second = evaluator_.evaluate(*expression, config.scope);
    return entry->second;
  }

  HclValue localsOf(Config& config) {
    const Block* locals = config.body.block("locals");
    Members members;
    for (const auto& [name, expression] : locals != nullptr ? locals->arguments : Block().arguments)
      members[name] = once(config, "local." + name, expression.get());
    return HclValue::mapping(Kind::Object, members);
  }

  HclValue exposed(Config* config) {
    if (config == nullptr) return {};
    return HclValue::lazy([this, config](const std::string& name) {
      return name == "locals" ? localsOf(*config) : once(*config, name, config->body.argument(name));
    });
  }

  HclValue named(const std::string& kind, Config& config) {
    if (kind != "local" && kind != "include") return {};
    return HclValue::lazy([this, kind, &config](const std::string& name) {
      for (const Block& block : config.body.blocks) {
        if (kind == "local" && block.type == "locals") return once(config, "local." + name, block.argument(name));
        if (kind != block.type || (!block.labels.empty() && block.labels.front() != name)) continue;
        const HclValue included = exposed(includedBy(block, config));
        return block.labels.empty() && included.lookup() ? included.lookup()(name) : included;
      }
      return HclValue();
    });
  }

  std::optional<std::string> findUpwards(std::string folder, const std::string& name) {
    constexpr int kMostLevels = 16;
    for (int level = 0; level < kMostLevels && !evaluator_.files().list(folder).empty(); ++level) {
      if (evaluator_.files().exists(joinPath(folder, name))) return folder;
      folder = folderOf(folder);
    }
    return std::nullopt;
  }

  std::optional<HclValue> call(const std::string& name, const HclValues& arguments, Config& config) {
    if (name == "get_terragrunt_dir" || name == "get_original_terragrunt_dir") return pathValue(folder_);
    if (name == "find_in_parent_folders") {
      const std::string sought = arguments.empty() ? std::string(kTerragruntFile) : arguments[0].asString();
      const auto holder = findUpwards(folderOf(folder_), sought);
      if (holder) return pathValue(joinPath(*holder, sought));
      return arguments.size() > 1 ? arguments[1] : HclValue();
    }
    if (name == "read_terragrunt_config" && !arguments.empty()) return exposed(find(arguments[0]));
    if (name == "get_repo_root" || name == "get_path_to_repo_root") {
      auto top = findUpwards(folder_, ".git");
      if (!top) top = findUpwards(folder_, ".podberth.yaml");  // an exported commit has no .git
      return top ? pathValue(*top) : HclValue();
    }
    if (name != "get_parent_terragrunt_dir" && !name.starts_with("path_relative_")) return std::nullopt;
    const Block* include = config.body.block("include");
    const Config* parent = include != nullptr ? includedBy(*include, config) : &config;
    if (parent == nullptr) return HclValue();
    const std::string above = folderOf(parent->path);
    if (name == "get_parent_terragrunt_dir") return pathValue(above);
    return name == "path_relative_to_include" ? relativePath(folder_, above) : relativePath(above, folder_);
  }

  void layOver(Config& config, bool isDeep, TerragruntUnit& unit) {
    const Block* terraform = config.body.block("terraform");
    if (terraform != nullptr && terraform->argument("source") != nullptr)
      unit.source = once(config, "terraform.source", terraform->argument("source"));
    if (config.body.argument("inputs") == nullptr) return;
    const HclValue inputs = once(config, "inputs", config.body.argument("inputs"));
    if (!inputs.isMapping()) {
      unit.inputs.clear();
      unit.mayHaveMoreInputs = true;
      return;
    }
    for (const auto& member : inputs.asMembers()) {
      const auto [entry, isNew] = unit.inputs.insert(member);
      const auto merged = [&, &old = entry->second] {
        return isDeep ? mergeDeeply(old, member.second) : member.second;
      };
      if (!isNew) entry->second = evaluator_.bounded(inputs.origin, merged);
    }
  }

  Evaluator& evaluator_;
  std::string folder_;
  std::map<std::string, Config> configs_;
  bool isDeep_ = false;
};

// The unit outlives its reader, so nothing may be left to ask of that.
HclValue settled(const HclValue& value) {
  if (!value.isCollection()) return value.lookup() ? HclValue().at(value.origin) : value;
  if (value.items().empty()) return value;
  HclValues items;
  Members members;
  for (const HclValue& item : value.items()) items.push_back(settled(item));
  for (std::size_t i = 0; i < value.keys().size(); ++i) members[value.keys()[i]] = items[i];
  return (value.isMapping() ? HclValue::mapping(value.kind(), members) : HclValue::sequence(value.kind(), items))
      .at(value.origin);
}

}  // namespace

TerragruntUnit readTerragrunt(Evaluator& evaluator, const std::string& folder) {
  TerragruntUnit unit = TerragruntReader(evaluator, folder).read();
  for (auto& [name, value] : unit.inputs) {
    evaluator.charge(value.weight(), unit.span);
    value = settled(value);
  }
  return unit;
}

}  // namespace podberth::terraform
