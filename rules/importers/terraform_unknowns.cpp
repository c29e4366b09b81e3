#include "rules/importers/terraform_unknowns.h"

#include <fmt/format.h>
#include <algorithm>

namespace podberth {

namespace {

constexpr std::string_view kStartUpLabels = "(start-up labels)";
constexpr std::string_view kStartUpTaints = "(start-up taints)";

void leaveOpen(NodeShape& shape, std::string_view key) {
  shape.labels.erase(std::string(key));
  shape.possibleLabels.push_back({std::string(key), Operator::NotIn});
}

struct Property {
  const char* words;
  StringViews settings;
  void (*forget)(PoolDraft&);
};

void forgetMaximum(PoolDraft& draft) { draft.pool.maxNodes = draft.pool.maxNodesPerZone = std::nullopt; }

const std::vector<Property>& properties() {
  static const std::vector<Property> kProperties{
      {"labels are",
       {"labels", "node_labels", "node_config"},
       [](PoolDraft& draft) { draft.shape.labelsUnknown = true; }},
      {"taints are",
       {"taint", "node_taints", "only_critical_addons_enabled", "sandbox_config", "node_config"},
       [](PoolDraft& draft) { draft.shape.taintsUnknown = true; }},
      {"labels from user data are", {kStartUpLabels}, [](PoolDraft& draft) { draft.shape.labelsUnknown = true; }},
      {"taints from user data are", {kStartUpTaints}, [](PoolDraft& draft) { draft.shape.taintsUnknown = true; }},
      {"machine type is",
       {"vm_size", "instance_types", "machine_type", "node_config"},
       [](PoolDraft& draft) { draft.hardware.machines.clear(); }},
      {"minimum is",
       {"min_count", "min_size", "min_node_count", "total_min_node_count", "scaling_config", "autoscaling"},
       [](PoolDraft& draft) { draft.pool.minNodes.reset(); }},
      {"maximum is",
       {"max_count", "max_size", "max_node_count", "total_max_node_count", "scaling_config", "autoscaling",
        "auto_scaling_enabled", "enable_auto_scaling"},
       forgetMaximum},
      {"zones are",
       {"zones", "node_locations", "location"},
       [](PoolDraft& draft) {
         if (draft.boundsArePerZone) forgetMaximum(draft);
       }},
      {"most pods are",
       {"max_pods", "max_pods_per_node"},
       [](PoolDraft& draft) { draft.hardware.kubelet.setElsewhere = true; }},
      {"GPUs are",
       {"guest_accelerator", "gpu_instance", "node_config"},
       [](PoolDraft& draft) {
         draft.hardware.sharesGpus = true;
         if (draft.shape.provider == Provider::Gke) leaveOpen(draft.shape, kGkeAcceleratorLabel);
       }},
      {"mode is",
       {"mode"},
       [](PoolDraft& draft) {
         if (draft.shape.provider == Provider::Aks) leaveOpen(draft.shape, kAksModeLabel);
       }},
      {"use of spot nodes is",
       {"priority", "capacity_type", "spot", "preemptible", "node_config"},
       [](PoolDraft& draft) {
         draft.shape.spotUnknown = true;
         for (const auto& [key, value] : spotLabels()) leaveOpen(draft.shape, key);
       }},
  };
  return kProperties;
}

}  // namespace

void markUnknown(const StartUpSettings& startUp, Span where, Value& values) {
  if (startUp.labels) values.set(kStartUpLabels, Value::unknown()).span = where;
  if (startUp.taints) values.set(kStartUpTaints, Value::unknown()).span = where;
}

UnknownSettings::UnknownSettings(Value& values) { takeFrom(values); }

void UnknownSettings::takeFrom(Value& parent) {
  static const StringViews kBlocks{"node_config", "scaling_config", "autoscaling"};
  if (!parent.isMap()) return;
  for (Value& setting : parent.children) {
    if (!holdsUnknown(setting)) continue;
    const bool isBlock = contains(kBlocks, setting.key) && setting.first().isMap();
    if (isBlock) {
      takeFrom(setting.children.front());
    } else if (setting.isMap() && setting.key.ends_with("labels")) {
      for (const Value& label : setting.members()) {
        if (holdsUnknown(label)) labels_.push_back(label.key);
      }
      taken_.emplace_back(setting).key = "label values";
      std::erase_if(setting.children, holdsUnknown);
    } else {
      Value& taken = taken_.emplace_back(setting);
      if (taken.span.end == 0 && !taken.children.empty()) taken.span = taken.children.front().span;
      const bool keepsKnownPart = mentions(setting.key, "taint") && setting.isCollection();
      std::erase_if(setting.children, [&](const Value& child) { return !keepsKnownPart || holdsUnknown(child); });
      setting.isUnknown = false;
      if (!keepsKnownPart) setting.kind = Value::Kind::Null;
    }
  }
}

void UnknownSettings::applyTo(PoolDraft& draft) const {
  const auto firstOf = [&](const StringViews& keys) {
    return std::ranges::find_if(taken_, [&](const Value& one) { return contains(keys, one.key); });
  };
  const auto say = [&](const Value& where, std::string_view words) {
    draft.notice(where, fmt::format("its {} known only to Terraform, and will not be checked", words));
  };
  for (const Property& property : properties()) {
    const auto setting = firstOf(property.settings);
    const bool isOfNoConcern = setting != taken_.end() && setting->key == "location" && !draft.boundsArePerZone;
    if (setting == taken_.end() || isOfNoConcern) continue;
    property.forget(draft);
    say(*setting, property.words);
  }
  for (const std::string& key : labels_) draft.shape.possibleLabels.push_back({key, Operator::Exists});
  if (!labels_.empty()) say(*firstOf({"label values"}), fmt::format("value of label {} is", joinSome(labels_, 3)));
  if (const auto size = firstOf({"node_count", "initial_node_count"}); size != taken_.end() && !draft.pool.maxNodes)
    say(*size, "size is");
  if (firstOf({"name", "node_group_name"}) == taken_.end()) return;
  for (const std::string_view key : {"agentpool", "kubernetes.azure.com/agentpool", "cloud.google.com/gke-nodepool"})
    leaveOpen(draft.shape, key);
}

}  // namespace podberth
