#include "rules/machines/launchable.h"

#include <algorithm>
#include <map>
#include <set>

namespace podberth {
namespace {

constexpr std::string_view kAwsPrefix = "karpenter.k8s.aws/instance-";
constexpr std::string_view kAutoModePrefix = "eks.amazonaws.com/instance-";
constexpr std::string_view kAzurePrefix = "karpenter.azure.com/sku-";
constexpr std::string_view kDigits = "0123456789";

// A machine type, with the labels that Karpenter gives its nodes.
struct Offer {
  Machine machine;
  Labels labels;
  Strings lacks;  // labels that only machines with a GPU have
};

// m6i.large is of category m, generation 6, family m6i and size large. Standard_D4s_v5 is of family D and version 5.
Offer offerOf(const std::string& type, const Machine& machine, std::string_view prefix) {
  Offer offer{machine,
              {{std::string(kInstanceTypeLabel), type}, {std::string(kArchLabel), machine.arm ? "arm64" : "amd64"}}};
  const auto label = [&](const char* name, std::string value) {
    offer.labels.emplace(std::string(prefix) + name, std::move(value));
  };
  if (machine.cloud == Provider::Gke) return offer;
  label("cpu", std::to_string(machine.cpus));
  label("memory", std::to_string(machine.mebibytes));
  if (machine.devices > 0 && machine.device.ends_with("/gpu")) label("gpu-count", std::to_string(machine.devices));
  if (machine.cloud == Provider::Aks) {
    const std::size_t version = type.rfind("_v");
    label("name", type);
    label("family", type.substr(type.find('_') + 1, 1));
    label("version", version != std::string::npos ? type.substr(version + 2, 1) : "1");
    if (machine.device.empty()) label("gpu-count", "0");
    return offer;
  }
  const std::size_t dot = type.find('.');
  const std::size_t digit = std::min(type.find_first_of(kDigits), dot);
  label("family", type.substr(0, dot));
  label("size", type.substr(dot + 1));
  label("category", type.substr(0, std::min(digit, type.find('-'))));
  if (!type.starts_with("u-")) label("generation", type.substr(digit, type.find_first_not_of(kDigits, digit) - digit));
  if (!machine.model.empty()) label("gpu-name", std::string(machine.model));
  if (machine.device.ends_with(".com/gpu"))
    label("gpu-manufacturer", std::string(machine.device.substr(0, machine.device.find('.'))));
  for (const char* name : {"gpu-count", "gpu-name", "gpu-manufacturer", "gpu-memory"}) {
    if (machine.device.empty() || machine.device.ends_with("/neuron"))
      offer.lacks.push_back(std::string(prefix) + name);
  }
  return offer;
}

// A requirement on a label that the table lacks rules nothing out.
bool meets(const Offer& offer, const Requirement& requirement) {
  const std::string* value = valueOf(offer.labels, requirement.key);
  return value != nullptr ? requirement.allows(value)
                          : !contains(offer.lacks, requirement.key) || requirement.allows(nullptr);
}

Requirements requirementsOn(const NodeShape& shape) {
  Requirements all = requirementsOf(shape.labels);
  all.insert(all.end(), shape.possibleLabels.begin(), shape.possibleLabels.end());
  return all;
}

bool namesMachines(const Requirement& one) {
  return one.op == Operator::In &&
         (one.key == kInstanceTypeLabel || one.key.ends_with("/sku-name") || one.key.ends_with("/instance-family"));
}

// The table's machines, and any more that the requirements name. Empty if one of those is of unknown size.
std::vector<Offer> offersFor(const Requirements& requirements, Provider cloud, std::string_view prefix) {
  std::vector<Offer> offers;
  for (const Machine& machine : machinesOf(cloud))
    offers.push_back(offerOf(std::string(machine.name), machine, prefix));
  for (const Requirement& one : requirements) {
    for (const std::string& value : namesMachines(one) ? one.values : Strings()) {
      if (std::ranges::any_of(offers, [&](const Offer& offer) { return hasLabel(offer.labels, one.key, value); }))
        continue;
      const auto machine = one.key.ends_with("-family") ? std::nullopt : machineOf(value);
      if (!machine) return {};
      offers.push_back(offerOf(value, *machine, prefix));
    }
  }
  return offers;
}

// It has the labels that all of the offers share, and any one's size.
NodeShape shapeOf(NodeShape shape, const std::vector<const Offer*>& offers, Hardware hardware) {
  Labels shared = offers.front()->labels;
  Strings lacks = offers.front()->lacks;
  hardware.machines.clear();
  for (const Offer* offer : offers) {
    std::erase_if(shared, [&](const auto& label) { return !hasLabel(offer->labels, label.first, label.second); });
    if (offer->lacks.empty()) lacks.clear();
    hardware.machines.push_back(offer->machine);
  }
  std::erase_if(shape.possibleLabels, [&](const Requirement& one) { return shared.contains(one.key); });
  shape.labels.merge(shared);
  for (std::string& key : lacks) shape.possibleLabels.push_back({std::move(key), Operator::DoesNotExist});
  estimateSize(hardware, shape);
  // Karpenter picks a machine that is large enough, so the smaller ones do not lower the range.
  for (const Offer* offer : offers.size() > 1 ? offers : std::vector<const Offer*>()) {
    NodeShape one{.provider = shape.provider};
    hardware.machines = {offer->machine};
    estimateSize(hardware, one);
    for (auto& [resource, least] : shape.estimate.least)
      least = std::max(least, amountOf(one.estimate.least, resource));
  }
  return shape;
}

std::vector<NodeShape> oneShapeEach(const std::vector<NodeShape>& bases, const std::vector<Offer>& offers,
                                    const Hardware& hardware) {
  std::vector<NodeShape> shapes;
  for (const NodeShape& base : bases) {
    for (const Offer& offer : offers) shapes.push_back(shapeOf(base, {&offer}, hardware));
  }
  return shapes;
}

// One shape for each architecture and kind of accelerator. It names the types that are ruled out, so that one which is
// newer than the table stays possible.
std::vector<NodeShape> envelopesOf(const std::vector<NodeShape>& bases, const std::vector<Offer>& offers,
                                   const Hardware& hardware, const Strings& ruledOut) {
  std::map<std::pair<bool, std::string_view>, std::vector<const Offer*>> groups;
  for (const Offer& offer : offers) groups[{offer.machine.arm, offer.machine.device}].push_back(&offer);
  std::vector<NodeShape> shapes;
  for (const NodeShape& base : bases) {
    for (const auto& [kind, group] : groups)
      shapes.emplace_back(shapeOf(base, group, hardware))
          .possibleLabels.push_back({std::string(kInstanceTypeLabel), Operator::NotIn, ruledOut});
  }
  return shapes;
}

// The cloud whose machine labels the requirements use, if they show one.
Provider cloudOf(const NodeShape& shape) {
  for (const Requirement& one : requirementsOn(shape)) {
    if (one.key.starts_with(kAwsPrefix) || one.key.starts_with(kAutoModePrefix)) return Provider::Eks;
    if (one.key.starts_with(kAzurePrefix)) return Provider::Aks;
    if (one.key != kInstanceTypeLabel || one.values.empty()) continue;
    if (const auto machine = machineOf(one.values.front())) return machine->cloud;
  }
  return Provider::None;
}

}  // namespace

bool resolveMachines(Pool& pool, const Hardware& hardware, bool autoMode) {
  constexpr std::size_t kMostKeptApart = 32;
  const NodeShape& first = pool.shapes.front();
  const Provider cloud = first.provider != Provider::None ? first.provider : cloudOf(first);
  const std::string_view awsPrefix = autoMode ? kAutoModePrefix : kAwsPrefix;
  const Requirements requirements = requirementsOn(first);
  std::vector<Offer> allowed;
  Strings ruledOut;
  for (Offer& offer : offersFor(requirements, cloud, cloud == Provider::Aks ? kAzurePrefix : awsPrefix)) {
    if (std::ranges::all_of(requirements, [&](const Requirement& one) { return meets(offer, one); })) {
      allowed.push_back(std::move(offer));
    } else {
      ruledOut.emplace_back(offer.machine.name);
    }
  }
  if (allowed.empty()) return false;
  // Of shapes that refuse a pod alike, the first gives the reasons, and the largest one's say the most.
  std::ranges::stable_sort(allowed, std::greater(),
                           [](const Offer& one) { return std::pair(one.machine.cpus, one.machine.mebibytes); });
  const std::vector<NodeShape> bases = pool.shapes;
  if (allowed.size() <= kMostKeptApart && std::ranges::any_of(requirements, namesMachines)) {
    pool.shapes = oneShapeEach(bases, allowed, hardware);
    return true;
  }
  pool.shapes = envelopesOf(bases, allowed, hardware, ruledOut);
  pool.machines = [bases, allowed = std::make_shared<const std::vector<Offer>>(std::move(allowed)), hardware] {
    return oneShapeEach(bases, *allowed, hardware);
  };
  return true;
}

}  // namespace podberth
