#include <fmt/format.h>

#include "rules/checks/support/validator.h"
#include "rules/document/write.h"
#include "rules/model/primitives/labels.h"
#include "rules/model/primitives/quantity.h"

namespace podberth {
namespace {

constexpr std::string_view kHugePages = "hugepages-";

bool isContainerResource(std::string_view name) {
  if (labelKeyFault(name)) return false;
  if (mentions(name, "/")) return !isExtendedResource(name) || !name.starts_with("requests.");
  return name == kCpu || name == kMemory || name == "ephemeral-storage" || name.starts_with(kHugePages);
}

}  // namespace

void Validator::amount(const Field& entry, bool podLevel) {
  const std::string& name = entry->key;
  const bool hugePages = name.starts_with(kHugePages);
  if (podLevel && name != kCpu && name != kMemory && !hugePages) {
    fault(entry, fmt::format("{} cannot be set for the whole pod", name), "set it on a container");
  } else if (!isContainerResource(name) && !(placeholders_ && isPlaceholder(name))) {
    const auto meant = nearest(name, {kCpu, kMemory, "ephemeral-storage"});
    fault(entry, fmt::format("{} is no resource name", inQuotes(name)),
          meant ? fmt::format("did you mean {}?", *meant) : "a device needs its full name, such as nvidia.com/gpu");
  }
  if (isPending(*entry)) return;
  const auto quantity = Quantity::read(*entry);
  if (!quantity) {
    fault(entry,
          fmt::format("{} {} is no quantity", name,
                      entry->isCollection() ? std::string(kindName(*entry)) : inQuotes(entry->text)),
          "write a number with a suffix such as m, Mi, Gi, M or G");
  } else if (*quantity < Quantity()) {
    fault(entry, fmt::format("{} is negative", name), "make it zero or more");
  } else if (isExtendedResource(name) && quantity->milli() % 1000 != 0) {
    fault(entry, fmt::format("{} comes only in whole units", name), "ask for a whole number");
  } else if (hugePages) {
    const Quantity page = Quantity::parse(name.substr(kHugePages.size())).value_or(Quantity());
    if (!page.isPositive() || quantity->units() % page.units() != 0)
      fault(entry, name + " is no whole number of pages", "round it to the page size");
  }
}

void Validator::resources(const Field& field, bool podLevel) {
  if (!isMap(field)) return;
  const Field limits = field["limits"];
  const Field requests = field["requests"];
  bool hugePages = false;
  bool cpuOrMemory = false;
  for (const Field* list : {&limits, &requests}) {
    if (!isMap(*list)) continue;
    for (const Field& entry : list->members()) {
      amount(entry, podLevel);
      hugePages = hugePages || entry->key.starts_with(kHugePages);
      cpuOrMemory = cpuOrMemory || entry->key == kCpu || entry->key == kMemory;
    }
  }
  if (hugePages && !cpuOrMemory) fault(field, "huge pages need a cpu or memory amount beside them", "add one");

  for (const Value& entry : requests->members()) {
    const Value* written = limits->find(entry.key);
    const auto request = Quantity::read(entry);
    const auto limit = written != nullptr ? Quantity::read(*written) : std::nullopt;
    if (!request || (written != nullptr && !limit)) continue;
    if ((isExtendedResource(entry.key) || entry.key.starts_with(kHugePages)) && request != limit) {
      fault(requests[entry.key],
            fmt::format("{} cannot be overcommitted, so its request needs an equal limit", entry.key),
            "set the limit to the request");
    } else if (limit && *request > *limit && written->isNull()) {
      fault(limits[entry.key],
            fmt::format("its {} limit is empty, which counts as 0 unless the client leaves it out", entry.key),
            "give it a value, or remove the key");
      faults.back().gated = true;
    } else if (limit && *request > *limit && !policy_->autopilot) {
      fault(requests[entry.key],
            fmt::format("its {} request of {} is above the limit of {}", entry.key, request->text(), limit->text()),
            "lower the request, or raise the limit");
      faults.back().isContradiction = true;
    }
  }
}

}  // namespace podberth
