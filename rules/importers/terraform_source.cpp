#include "rules/importers/terraform_source.h"

#include <fmt/format.h>
#include <algorithm>
#include <filesystem>
#include "rules/document/parser/parse.h"
#include "rules/importers/other_capacity.h"
#include "rules/importers/terraform.h"
#include "rules/importers/terraform_unknowns.h"
#include "rules/terraform/hcl_scope.h"

namespace podberth {

namespace {

using FilePath = std::filesystem::path;

Value parseOrLocate(const Chunk& chunk, Value (*parse)(std::string_view)) {
  try {
    return parse(chunk.text());
  } catch (const SyntaxError& error) {
    InputError located = error.in(chunk);
    located.location.excerpt = {};  // such files hold credentials
    throw InputError(located);
  }
}

bool isPoolResource(std::string_view type) { return type.ends_with("_node_pool") || type.ends_with("_node_group"); }

bool bearsOnCapacity(std::string_view type) {
  static const StringViews kTypes{"azurerm_kubernetes_cluster", "google_container_cluster", "aws_eks_cluster",
                                  "aws_eks_fargate_profile",    "aws_autoscaling_group",    "helm_release",
                                  "kubernetes_manifest",        "kubectl_manifest",         "azapi_resource"};
  return isPoolResource(type) || contains(kTypes, type);
}

// One expression under for_each is unknown for every pool, and is said once.
void mergeNotices(std::vector<InputError>& notices) {
  constexpr std::string_view kLead = "pool ";
  std::vector<std::pair<InputError, Strings>> merged;
  std::map<std::string, std::size_t> known;
  for (const InputError& notice : notices) {
    const std::string_view text = notice.what();
    // A NUL in the name ends the text early.
    const std::size_t colon = text.starts_with(kLead) && mentions(text, ": ") ? text.find(": ") : 0;
    const InputError rest(notice.location, std::string(text.substr(colon)));
    const auto [entry, isNew] = known.try_emplace(rest.oneLine(), merged.size());
    if (isNew) merged.emplace_back(rest, Strings());
    if (colon > 0) merged[entry->second].second.emplace_back(text.substr(kLead.size(), colon - kLead.size()));
  }
  notices.clear();
  for (const auto& [rest, pools] : merged)
    notices.emplace_back(rest.location,
                         fmt::format("{}{}{}", pools.empty() ? "" : kLead, joinSome(pools, 2), rest.what()));
}

// Each argument or nested block of an override takes the place of all those of its name in the original.
void applyOverride(const Value& block, std::vector<HclFile>& files) {
  for (HclFile& file : files) {
    for (Value& original : file.body.children) {
      if (original.key != block.key || !sameValue(original[kBlockLabels], block[kBlockLabels])) continue;
      const auto isReplaced = [&](const Value& one) { return one.key != kBlockLabels && block.has(one.key); };
      if (block.key == "locals" && std::ranges::none_of(original.children, isReplaced)) continue;
      std::erase_if(original.children, isReplaced);
      for (const Value& member : block.members()) {
        if (member.key != kBlockLabels) moveTo(original.children.emplace_back(member), original.keySpan);
      }
    }
  }
}

// What any file of a module speaks of. A resource may take it from there by ways that are not evaluated.
struct ModuleHabits {
  explicit ModuleHabits(const std::vector<HclFile>& files) {
    for (const HclFile& file : files) {
      usesKarpenter = usesKarpenter || mentions(file.chunk.text(), "karpenter");
      startUp.add(file.chunk.text());
    }
  }

  bool usesKarpenter = false;
  StartUpSettings startUp;
};

bool mayMakeNodes(const Value& call) {
  static const Pattern kSource(
      R"((?i).*(node.?(pool|group)|karpenter|fargate|/(eks|aks|gke|kubernetes-engine)/[a-z]+$|-(eks|aks|gke)(\.git.*|\?.*)?$|cluster).*)");
  static const Pattern kName("(?i).*node.?(pool|group).*");
  const std::string& source = call["source"].text;
  return !mentions(source, "iam") && (kSource.matches(source) || kName.matches(call[kBlockLabels].first().text) ||
                                      call.has("instance_types") || call.has("node_pools") || call.has("node_groups"));
}

class SourceReader {
 public:
  explicit SourceReader(const TerraformFiles& files) : files_(files) {}

  ImportedPools read(const std::string& path, const Strings& variables) {
    const bool isFile = path.ends_with(".tf");
    const FilePath folder = isFile ? FilePath(path).parent_path() : FilePath(path);
    readModule(folder, isFile ? FilePath(path).filename().string() : "", inputsIn(folder, variables), 0);
    importTerraformResources(std::move(resources_), Value::null(), result_);
    std::map<std::string, int> uses;
    for (Pool& pool : result_.pools) {
      if (const int nth = ++uses[pool.name]; nth > 1) pool.name += fmt::format("-{}", nth);
    }
    mergeNotices(result_.notices);
    return std::move(result_);
  }

 private:
  Strings namesIn(const FilePath& folder) const { return files_.list(folder.empty() ? "." : folder.string()); }
  Chunk open(const FilePath& file) const { return Chunk::whole(files_.read(file.lexically_normal().string())); }

  Value variablesIn(const FilePath& file) const {
    const Chunk chunk = open(file);
    return file.extension() == ".json" ? parseChunk(chunk) : parseOrLocate(chunk, parseTfvars);
  }

  // As in envs/prod.tfvars or envs/prod/terraform.tfvars. A folder with Terraform source keeps its own.
  std::vector<FilePath> variableFilesBelow(const FilePath& folder, int levels) const {
    std::vector<FilePath> found;
    if (levels == 0 || folder.filename().string().starts_with('.')) return found;
    for (const std::string& name : namesIn(folder)) {
      if (name.ends_with(".tf")) return {};
      if (name.ends_with(".tfvars") || name.ends_with(".tfvars.json")) found.push_back(folder / name);
      std::ranges::move(variableFilesBelow(folder / name, levels - 1), std::back_inserter(found));
    }
    return found;
  }

  // With no file named, a variable that some other tfvars file there sets has no known value.
  Value inputsIn(const FilePath& folder, const Strings& named) const {
    Strings automatic;
    Value inputs = Value::map();
    const auto take = [&](const FilePath& file, bool isKnown) {
      const Value given = variablesIn(file);
      for (const Value& one : given.members()) inputs.set(one.key, isKnown ? one : expression());
    };
    for (const std::string& name : namesIn(folder)) {
      const std::string_view stem = std::string_view(name).substr(0, name.size() - (name.ends_with(".json") ? 5 : 0));
      if (stem == "terraform.tfvars" || stem.ends_with(".auto.tfvars")) {
        automatic.insert(stem == "terraform.tfvars" ? automatic.begin() : automatic.end(), name);
      } else if (stem.ends_with(".tfvars") && named.empty()) {
        take(folder / name, false);
      } else if (named.empty()) {
        for (const FilePath& file : variableFilesBelow(folder / name, 2)) take(file, false);
      }
    }
    for (const std::string& name : automatic) take(folder / name, true);
    for (const std::string& file : named) take(file, true);
    return inputs;
  }

  void readModule(const FilePath& folder, const std::string& only, Value inputs, int depth) {
    Strings names = namesIn(folder);
    for (const std::string& name : names) {
      if (only.empty() && name.ends_with(".tf.json")) noteJsonSource(folder / name);
    }
    std::erase_if(names, [](const std::string& name) { return !name.ends_with(".tf"); });
    if (!only.empty()) addUnique(names, only);
    std::vector<HclFile> files;
    for (const std::string& name : names) {
      const Chunk chunk = open(folder / name);
      files.push_back({chunk, parseOrLocate(chunk, parseHcl)});
    }
    for (std::size_t i = 0; i < files.size(); ++i) {
      if (names[i] != "override.tf" && !names[i].ends_with("_override.tf")) continue;
      const Value overrides = std::exchange(files[i].body, Value::map());
      for (const Value& block : overrides.members()) applyOverride(block, files);
    }
    HclScope scope(files, std::move(inputs));
    const ModuleHabits habits(files);
    for (std::size_t i = 0; i < files.size(); ++i) {
      for (const Value& block : only.empty() || names[i] == only ? files[i].body.members() : std::span<const Value>()) {
        if (block.key == "resource") readResource(block, files[i].chunk, habits, scope);
        if (block.key == "module") readCall(block, files[i].chunk, folder, scope, depth);
      }
    }
  }

  void leaveOpen(const std::string& address, const Value& where, const Chunk& chunk, std::string_view why) {
    addUnreadNodes(address, why, chunk.locate(where.keySpan, where.keySpan), result_);
  }

  void noteJsonSource(const FilePath& file) {
    static const Pattern kMayMakeNodes(R"re((?s).*(_node_pool|_node_group|_cluster|"module)"\s*:.*)re");
    const Chunk chunk = open(file);
    if (kMayMakeNodes.matches(chunk.text()))
      addUnreadNodes(file.filename().string(), "podberth does not read Terraform in JSON",
                     Location::ofFile(chunk.source->name), result_);
  }

  void readResource(const Value& block, const Chunk& chunk, const ModuleHabits& habits, HclScope& scope) {
    const Strings labels = block[kBlockLabels].strings();
    if (labels.size() != 2 || !bearsOnCapacity(labels[0])) return;
    Value address(join(labels, "."));
    address.span = block.keySpan;
    const std::string_view text = chunk.text().substr(block.span.begin, block.span.end - block.span.begin);
    for (auto& [key, values] : scope.instancesOf(block)) {
      const bool hidesNodePool = (mentions(text, "NodePool") || mentions(text, "karpenter") ||
                                  (habits.usesKarpenter && !mentions(text, "kind"))) &&
                                 (isExpression(values["yaml_body"]) || isExpression(values["manifest"]));
      const bool isUncounted = isExpression(key) || isExpression(values["count"]);
      if ((isPoolResource(labels[0]) && isUncounted) || hidesNodePool)
        leaveOpen(address.text, block, chunk, "only Terraform can tell which pools it makes");
      if (values.has("launch_template")) markUnknown(habits.startUp, values["launch_template"].first().span, values);
      resources_.push_back({Value::map({{"address", address},
                                        {"type", labels[0]},
                                        {"name", labels[1]},
                                        {"index", key},
                                        {"values", std::move(values)}}),
                            chunk});
    }
  }

  void readCall(const Value& block, const Chunk& chunk, const FilePath& folder, HclScope& scope, int depth) {
    constexpr int kDeepest = 6;
    constexpr std::size_t kMostCalls = 200;
    const std::string& source = block["source"].text;
    const std::string address = "module." + block[kBlockLabels].first().text;
    const bool isLocal = source.starts_with("./") || source.starts_with("../");
    for (auto& [key, inputs] : scope.instancesOf(block)) {
      const auto made = resourcesOfModule(source, inputs);
      const bool isUncounted =
          isExpression(key) || isExpression(inputs["node_pools"]) || isExpression(inputs["windows_node_pools"]) ||
          isExpression(inputs["eks_managed_node_groups"]) || isExpression(inputs["self_managed_node_groups"]);
      const std::size_t before = resources_.size();
      const bool canEnter = isLocal && depth < kDeepest && ++calls_ <= kMostCalls && !namesIn(folder / source).empty();
      for (const Value& resource : made ? std::span(*made) : std::span<const Value>())
        resources_.push_back({resource, chunk});
      if (!made && canEnter) readModule((folder / source).lexically_normal(), "", inputs, depth + 1);
      if (isUncounted && resources_.size() > before)
        leaveOpen(address, block, chunk, "only Terraform can tell which pools it makes");
      if (!isUncounted && isExpression(inputs["count"]) && resources_.size() > before)
        result_.notices.emplace_back(chunk.locate(block["count"]),
                                     address + ": its count is known only to Terraform, and is taken as 1");
      if (!made && !canEnter && (isLocal || mayMakeNodes(block) || inputs["enable_karpenter"].isTrue()))
        leaveOpen(address, block, chunk, "it may make nodes, and podberth does not read it");
    }
  }

  const TerraformFiles& files_;
  std::vector<TerraformResource> resources_;
  ImportedPools result_;
  std::size_t calls_ = 0;
};

}  // namespace

ImportedPools importTerraformSource(const std::string& path, const Strings& variables, const TerraformFiles& files) {
  return SourceReader(files).read(path, variables);
}

}  // namespace podberth
