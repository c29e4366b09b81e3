#include "rules/schedule/autopilot.h"

#include "rules/model/provider.h"

namespace podberth {
namespace {

struct AutopilotRules {
  std::int64_t defaultMilliCpu;
  std::int64_t defaultMebibytes;
  std::int64_t leastMilliCpu;
  std::int64_t leastMebibytes;
  std::int64_t milliCpuStep;
  bool keepsRatio;
};

AutopilotRules autopilotRules(bool daemon, bool bursting) {
  if (daemon) return bursting ? AutopilotRules{50, 100, 1, 2, 1, false} : AutopilotRules{50, 100, 10, 10, 10, false};
  return bursting ? AutopilotRules{500, 2048, 50, 52, 1, true} : AutopilotRules{500, 2048, 250, 512, 250, true};
}

std::int64_t divideUp(std::int64_t value, std::int64_t by) { return (value + by - 1) / by; }

// Other compute classes and GPU pods have minima and ratios of their own, which are not modelled.
bool isGeneralPurpose(const Pod& pod) {
  const auto special = [](std::string_view key) {
    return key == "cloud.google.com/compute-class" || key == kGkeAcceleratorLabel;
  };
  for (const Term& term : pod.required.value_or(std::vector<Term>())) {
    if (std::ranges::any_of(term.labels, special, &Requirement::key)) return false;
  }
  return std::ranges::none_of(pod.nodeSelector, [&](const auto& label) { return special(label.first); });
}

Quantity runningTotal(const Pod& pod, std::string_view name) {
  Quantity total;
  for (const Container& container : pod.containers) {
    if (container.role != Container::Role::Init) total = total + amountOf(container.requests, name);
  }
  return total;
}

// The pod's total must be in range, and the first container takes the difference.
void raiseToRange(Pod& pod, const AutopilotRules& rules) {
  constexpr std::int64_t kMostMebibytesPerCpu = 6656;  // 6.5 GiB
  const auto first = std::ranges::find(pod.containers, Container::Role::App, &Container::role);
  if (first == pod.containers.end()) return;
  const Quantity cpu = runningTotal(pod, kCpu);
  const Quantity memory = runningTotal(pod, kMemory);
  std::int64_t milliCpu = std::max(asCount(cpu.milli()), rules.leastMilliCpu);
  std::int64_t leastMebibytes = rules.leastMebibytes;
  if (rules.keepsRatio)
    milliCpu = std::max(milliCpu, divideUp(asCount(memory.units() >> 20U) * 1000, kMostMebibytesPerCpu));
  milliCpu = divideUp(milliCpu, rules.milliCpuStep) * rules.milliCpuStep;
  if (rules.keepsRatio) leastMebibytes = std::max(leastMebibytes, divideUp(milliCpu * 1024, 1000));

  const auto add = [&](std::string_view name, Quantity shortfall) {
    if (shortfall.isPositive()) first->requests[std::string(name)] = amountOf(first->requests, name) + shortfall;
  };
  add(kCpu, Quantity::ofMilli(milliCpu) - cpu);
  add(kMemory, Quantity::ofMebibytes(leastMebibytes) - memory);
}

}  // namespace

void applyAutopilot(Pod& pod, bool daemon, bool bursting) {
  const AutopilotRules rules = autopilotRules(daemon, bursting);
  for (Container& container : pod.containers) {
    if (container.role == Container::Role::Init) continue;
    container.requests.emplace(kCpu, Quantity::ofMilli(rules.defaultMilliCpu));
    container.requests.emplace(kMemory, Quantity::ofMebibytes(rules.defaultMebibytes));
  }
  if (isGeneralPurpose(pod)) raiseToRange(pod, rules);
  for (const std::string_view name : {kCpu, kMemory}) {
    const Quantity total = runningTotal(pod, name);
    for (Container& container : pod.containers) {
      const Quantity request = container.requests.emplace(name, total).first->second;
      const bool limitTooLow = container.limits.contains(name) && amountOf(container.limits, name) < request;
      if (!bursting || limitTooLow) container.limits[std::string(name)] = request;
    }
  }
}

}  // namespace podberth
