#include "rules/machines/machine_names.h"

#include <array>
#include <cmath>

#include "rules/document/text.h"

namespace podberth {
namespace {

struct Listed {
  std::string_view name;
  std::int64_t cpus;
  double gibibytes;
};

struct Ratio {
  std::string_view name;
  double gibibytesPerCpu;
};

template <class Rows>
auto rowFor(const Rows& rows, std::string_view name) {
  const auto* const found = std::ranges::find(rows, name, &Rows::value_type::name);
  return found != rows.end() ? found : nullptr;
}

Machine sized(std::int64_t cpus, double gibibytes, bool arm = false, bool gpus = false) {
  return {cpus, static_cast<std::int64_t>(std::ceil(gibibytes * 1024)), arm, gpus ? kNvidiaGpu : ""};
}

std::string_view takeWhile(std::string_view& text, bool digits) {
  const std::string_view taken =
      text.substr(0, digits ? text.find_first_not_of("0123456789") : text.find_first_of("0123456789"));
  text.remove_prefix(taken.size());
  return taken;
}

std::int64_t smallNumber(std::string_view digits) { return digits.size() <= 7 ? parseInteger(digits).value_or(0) : 0; }

// e16-8ds_v5: family, vCPUs, the vCPUs left if constrained, feature letters, version.
std::optional<Machine> azureMachine(std::string_view name) {
  static constexpr auto kIrregular = std::to_array<Listed>({
      {"d1_v2", 1, 3.5},
      {"d2_v2", 2, 7},
      {"d3_v2", 4, 14},
      {"d4_v2", 8, 28},
      {"d5_v2", 16, 56},
      {"d11_v2", 2, 14},
      {"d12_v2", 4, 28},
      {"d13_v2", 8, 56},
      {"d14_v2", 16, 112},
      {"d15_v2", 20, 140},
      {"b2s", 2, 4},
      {"b2ms", 2, 8},
      {"b4ms", 4, 16},
      {"b8ms", 8, 32},
      {"b12ms", 12, 48},
      {"b16ms", 16, 64},
      {"b20ms", 20, 80},
      {"nc6s_v3", 6, 112},
      {"nc12s_v3", 12, 224},
      {"nc24s_v3", 24, 448},
      {"nc4as_t4_v3", 4, 28},
      {"nc8as_t4_v3", 8, 56},
      {"nc16as_t4_v3", 16, 110},
      {"nc64as_t4_v3", 64, 440},
      {"nc24ads_a100_v4", 24, 220},
      {"nc48ads_a100_v4", 48, 440},
      {"nc96ads_a100_v4", 96, 880},
      {"e64s_v3", 64, 432},
      {"e64_v3", 64, 432},
  });
  const std::string plain = name.starts_with("ds") ? "d" + std::string(name.substr(2)) : std::string(name);
  if (const Listed* row = rowFor(kIrregular, plain))
    return sized(row->cpus, row->gibibytes, false, name.starts_with('n'));

  const std::string_view family = takeWhile(name, false);
  const std::int64_t size = smallNumber(takeWhile(name, true));
  std::int64_t cpus = size;
  if (name.starts_with('-')) {
    name.remove_prefix(1);
    cpus = smallNumber(takeWhile(name, true));
  }
  const std::size_t marker = name.find("_v");
  if (marker == std::string_view::npos || cpus == 0) return std::nullopt;
  const std::string_view features = name.substr(0, marker);
  const std::int64_t version = smallNumber(name.substr(marker + 2));
  double ratio = 0;
  if ((family == "d" && version >= 3) || (family == "b" && version == 2) || (family == "f" && version >= 6)) ratio = 4;
  if ((family == "e" && version >= 3) || (family == "l" && version >= 2)) ratio = 8;
  if (family == "f" && version == 2) ratio = 2;
  if (ratio == 4 && contains(features, 'l')) ratio = 2;
  if (ratio == 4 && contains(features, 'm')) ratio = 8;
  if (ratio == 0 || contains(features, 't') || contains(features, '_')) return std::nullopt;
  const bool cappedAt672 = family == "e" && version <= 5 && (size == 96 || size == 104);
  return sized(cpus, cappedAt672 ? 672 : ratio * static_cast<double>(size), contains(features, 'p'));
}

// r6idn.2xlarge: class, generation, attribute letters, size.
std::optional<Machine> awsMachine(std::string_view family, std::string_view size) {
  static constexpr auto kBurstable = std::to_array<Listed>({{"nano", 2, 0.5},
                                                            {"micro", 2, 1},
                                                            {"small", 2, 2},
                                                            {"medium", 2, 4},
                                                            {"large", 2, 8},
                                                            {"xlarge", 4, 16},
                                                            {"2xlarge", 8, 32}});
  static constexpr auto kFamilies = std::to_array<Ratio>({{"c4", 1.875},
                                                          {"c5n", 2.625},
                                                          {"m4", 4},
                                                          {"r4", 7.625},
                                                          {"i3", 7.625},
                                                          {"i3en", 8},
                                                          {"i4i", 8},
                                                          {"z1d", 8},
                                                          {"g4dn", 4},
                                                          {"g5", 4},
                                                          {"g6", 4},
                                                          {"g6e", 8},
                                                          {"p3", 7.625},
                                                          {"p3dn", 8},
                                                          {"p4d", 12}});
  static constexpr auto kClasses = std::to_array<Ratio>({{"c", 2}, {"m", 4}, {"r", 8}});
  std::string_view attributes = family;
  const std::string_view kind = takeWhile(attributes, false);
  const std::int64_t generation = smallNumber(takeWhile(attributes, true));
  const bool arm = attributes.starts_with('g');
  if (kind == "t") {
    const Listed* row = generation >= 3 ? rowFor(kBurstable, size) : nullptr;
    return row != nullptr ? std::optional(sized(row->cpus, row->gibibytes, arm)) : std::nullopt;
  }
  const Ratio* ratio = rowFor(kFamilies, family);
  if (ratio == nullptr && generation >= 5) ratio = rowFor(kClasses, kind);
  const std::string_view multiple = takeWhile(size, true);
  std::int64_t cpus = size == "xlarge" ? 4 * (multiple.empty() ? 1 : smallNumber(multiple)) : 0;
  if (size == "large" || size == "medium") cpus = size == "large" ? 2 : 1;
  if (ratio == nullptr || cpus == 0) return std::nullopt;
  return sized(cpus, ratio->gibibytesPerCpu * static_cast<double>(cpus), arm, kind == "g" || kind == "p");
}

// n2-highmem-16, or n2-custom-8-32768.
std::optional<Machine> googleMachine(std::string_view name) {
  static constexpr auto kSharedCore =
      std::to_array<Listed>({{"e2-micro", 2, 1}, {"e2-small", 2, 2}, {"e2-medium", 2, 4}});
  static constexpr auto kIrregular = std::to_array<Ratio>({{"n1-standard", 3.75},
                                                           {"n1-highmem", 6.5},
                                                           {"n1-highcpu", 0.9},
                                                           {"e2-highcpu", 1},
                                                           {"n2-highcpu", 1},
                                                           {"n2d-highcpu", 1},
                                                           {"c4-standard", 3.875},
                                                           {"c4-highmem", 7.75}});
  static constexpr auto kRegular = std::to_array<Ratio>({{"standard", 4}, {"highmem", 8}, {"highcpu", 2}});
  static const StringViews kSeries{"e2", "n1",  "n2", "n2d", "n4", "t2d", "t2a",
                                   "c2", "c2d", "c3", "c3d", "c4", "c4a", "g2"};
  if (const Listed* row = rowFor(kSharedCore, name)) return sized(row->cpus, row->gibibytes);
  StringViews parts = split(name, '-');
  if (parts[0] == "custom") parts.insert(parts.begin(), "n1");
  const std::int64_t cpus = parts.size() >= 3 ? smallNumber(parts[2].substr(0, parts[2].find('g'))) : 0;
  if (cpus == 0) return std::nullopt;
  if (parts[0] == "a2" && parts[1] == "highgpu") return sized(12 * cpus, 85 * static_cast<double>(cpus), false, true);
  if (!contains(kSeries, parts[0])) return std::nullopt;
  const bool arm = parts[0].ends_with('a');
  if (parts[1] == "custom" && parts.size() >= 4)
    return Machine{cpus, smallNumber(parts[3]), arm, parts[0] == "g2" ? kNvidiaGpu : ""};
  const Ratio* ratio = rowFor(kIrregular, std::string(parts[0]).append("-").append(parts[1]));
  if (ratio == nullptr) ratio = rowFor(kRegular, parts[1]);
  if (ratio == nullptr) return std::nullopt;
  return sized(cpus, ratio->gibibytesPerCpu * static_cast<double>(cpus), arm, parts[0] == "g2");
}

}  // namespace

std::optional<Machine> machineByName(std::string_view name) {
  constexpr std::string_view kAzure = "standard_";
  const auto in = [](Provider cloud, std::optional<Machine> machine) {
    if (machine) machine->cloud = cloud;
    return machine;
  };
  if (name.starts_with(kAzure)) return in(Provider::Aks, azureMachine(name.substr(kAzure.size())));
  const std::size_t dot = name.find('.');
  if (dot == std::string_view::npos) return in(Provider::Gke, googleMachine(name));
  return in(Provider::Eks, awsMachine(name.substr(0, dot), name.substr(dot + 1)));
}

}  // namespace podberth
