#include <fmt/format.h>
#include <algorithm>
#include "rules/checks/catalog.h"

namespace podberth {

namespace {

struct Slip {
  std::string meaning;
  std::string meant;
};

std::optional<Slip> slipInBytes(Quantity amount) {
  if (!amount.isPositive() || amount >= Quantity::ofMebibytes(1) || amount == Quantity::ofUnits(1)) return std::nullopt;
  const bool hasMilli = amount.milli() % 1000 != 0;
  return Slip{
      fmt::format("{:g} bytes", amount.approximately()),
      fmt::format("{}{}", hasMilli ? amount.milli() : amount.units(), !hasMilli && amount.units() <= 64 ? "Gi" : "Mi")};
}

// No machine has a thousand CPUs, and none has a hundred with so little memory.
std::optional<Slip> slipInCpu(Quantity amount, Quantity memory) {
  const bool starved = memory.isPositive() && memory < Quantity::ofMebibytes(64) * amount.units();
  if (amount < Quantity::ofUnits(starved ? 100 : 1000)) return std::nullopt;
  std::int64_t number = amount.units();
  for (const std::int64_t unit : {1'000'000'000, 1 << 30, 1'000'000, 1 << 20}) {
    if (number % unit == 0) number /= unit;
  }
  return Slip{fmt::format("{} CPUs", amount.units()), fmt::format("{}{}", number, number >= 10 ? "m" : "")};
}

void checkAmounts(const Workload& workload, const Resources& amounts, const Path& path, Reporter& reporter) {
  for (const auto& [name, amount] : amounts) {
    std::optional<Slip> slip;
    if (name == kCpu) slip = slipInCpu(amount, amountOf(amounts, kMemory));
    if (name == kMemory || name == "ephemeral-storage") slip = slipInBytes(amount);
    if (slip)
      reporter
          .report(workload, path / name, fmt::format("asks for {} {}, which is {}", name, amount.text(), slip->meaning))
          .advise(fmt::format("did you mean {}?", slip->meant))
          .variant = name;
  }
}

void checkQuantities(const ObjectTree& tree, Reporter& reporter) {
  for (const Workload& workload : tree.object->workloads) {
    const Pod& pod = *workload.declared;
    const auto check = [&](const Resources& requests, const Resources& limits, const Path& path) {
      const auto isOrdinary = [](const auto& entry) {
        return entry.first == kCpu ? entry.second < Quantity::ofUnits(100) : entry.second >= Quantity::ofMebibytes(1);
      };
      if (!std::ranges::all_of(requests, isOrdinary)) checkAmounts(workload, requests, path / "requests", reporter);
      if (!std::ranges::all_of(limits, isOrdinary)) checkAmounts(workload, limits, path / "limits", reporter);
    };
    if (pod.hasPodLevelResources) check(pod.requests, pod.limits, pod.specPath / "resources");
    for (const Container& container : pod.containers)
      check(container.requests, container.limits, container.resourcesPath);
  }
}

}  // namespace

const Rule kQuantitySuspect{
    .id = "quantity-suspect",
    .severity = Severity::Warning,
    .summary = "A valid quantity cannot be meant, such as `memory: 384m`.",
    .explanation =
        "`m` is a thousandth, and a bare number is bytes or whole CPUs. With a memory limit of under a mebibyte the "
        "container never starts. With such a request it is given no room, and with `cpu: 500` it stays Pending.",
    .remedy = "Write memory in `Mi` or `Gi`, and a part of a CPU in `m`.",
    .example = R"(
# app.yaml
  apiVersion: v1
  kind: Pod
  metadata: {name: app}
  spec:
    containers:
      - name: app
        image: app
-       resources: {requests: {memory: 384m}}
+       resources: {requests: {memory: 384Mi}}
)",
    .judgesPartialPods = true,
    .onTree = checkQuantities,
};

}  // namespace podberth
