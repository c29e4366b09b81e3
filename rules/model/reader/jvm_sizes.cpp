#include "rules/model/reader/jvm_sizes.h"

#include <algorithm>
#include "rules/document/text.h"

namespace podberth {

namespace {

// A JVM size, in which 512m is 512 MiB, as is a bare 512.
std::optional<std::int64_t> jvmMebibytes(std::string_view written) {
  std::string text = lowercase(written);
  if (text.ends_with('b')) text.pop_back();
  if (text.ends_with('i')) text.pop_back();
  const std::size_t unit = text.empty() ? std::string::npos : std::string_view("kmgt").find(text.back());
  if (unit != std::string::npos) text.pop_back();
  const auto number = parseInteger(trim(text));
  if (!number) return std::nullopt;
  return unit == std::string::npos ? asCount(*number) : (asCount(*number) << (10 * unit)) / 1024;
}

class SparkRole {
 public:
  SparkRole(const Value& role, const Value& application)
      : role_(role), application_(application), conf_(application["sparkConf"]) {}

  // The role's own field wins over sparkConf.
  const std::string& setting(std::string_view field, const std::string& prefix, const std::string& suffix) const {
    return (role_.has(field) ? role_[field] : conf_[prefix + role_.key + suffix]).text;
  }

  std::int64_t mebibytes() const {
    constexpr std::int64_t kDefaultHeap = 1024;
    constexpr std::int64_t kLeastOverhead = 384;
    const std::int64_t heap = jvmMebibytes(setting("memory", "spark.", ".memory")).value_or(kDefaultHeap);
    const std::int64_t least =
        jvmMebibytes(conf_["spark." + role_.key + ".minMemoryOverhead"].text).value_or(kLeastOverhead);
    const auto share = static_cast<std::int64_t>(overheadFactor() * static_cast<double>(heap));
    std::int64_t total =
        heap + jvmMebibytes(setting("memoryOverhead", "spark.", ".memoryOverhead")).value_or(std::max(share, least));
    if (role_.key != "executor") return total;
    if (application_["type"].text == "Python")
      total += jvmMebibytes(conf_["spark.executor.pyspark.memory"].text).value_or(0);
    // Unlike the others, this size is in bytes if it has no unit.
    const std::string& offHeap = conf_["spark.memory.offHeap.size"].text;
    if (conf_["spark.memory.offHeap.enabled"].text == "true")
      total += parseInteger(offHeap) ? *parseInteger(offHeap) >> 20U : jvmMebibytes(offHeap).value_or(0);
    return total;
  }

 private:
  double overheadFactor() const {
    for (const Value* given :
         {&conf_["spark." + role_.key + ".memoryOverheadFactor"], &application_["memoryOverheadFactor"],
          &conf_["spark.kubernetes.memoryOverheadFactor"]}) {
      if (const auto factor = Quantity::parse(given->text)) return std::clamp(factor->approximately(), 0.0, 1000.0);
    }
    const std::string& language = application_["type"].text;
    return language == "Python" || language == "R" ? 0.4 : 0.1;
  }

  const Value& role_;
  const Value& application_;
  const Value& conf_;
};

}  // namespace

void readSparkSettings(const Field& role, const Value& application, Pod& pod) {
  const SparkRole spark(*role, application);
  Container& container =
      pod.containers.emplace_back(Container{.name = role->key, .resourcesPath = role.path() / "coreLimit"});
  const Quantity memory = Quantity::ofMebibytes(spark.mebibytes());
  container.requests.emplace(kMemory, memory);
  container.limits.emplace(
      kMemory, std::max(memory, Quantity::ofMebibytes(jvmMebibytes((*role)["memoryLimit"].text).value_or(0))));
  const Quantity cores = Quantity::parse(spark.setting("cores", "spark.", ".cores")).value_or(Quantity::ofUnits(1));
  container.requests.emplace(
      kCpu, Quantity::parse(spark.setting("coreRequest", "spark.kubernetes.", ".request.cores")).value_or(cores));
  if (const auto limit = Quantity::parse(spark.setting("coreLimit", "spark.kubernetes.", ".limit.cores")))
    container.limits.emplace(kCpu, *limit);
  if (const auto gpus = Quantity::parse((*role)["gpu"]["quantity"].text))
    container.limits.emplace((*role)["gpu"]["name"].text, *gpus);
  for (const std::string& start :
       {"spark.kubernetes." + role->key + ".node.selector.", std::string("spark.kubernetes.node.selector.")}) {
    for (const Value& entry : application["sparkConf"].members()) {
      if (entry.key.starts_with(start)) pod.nodeSelector.emplace(entry.key.substr(start.size()), entry.text);
    }
  }
}

Container flinkContainer(const Field& role) {
  const Value& size = (*role)["resource"];
  Container container{.name = "flink-main-container", .resourcesPath = role.path() / "resource"};
  if (const auto cpu = Quantity::parse(size["cpu"].text)) container.limits.emplace(kCpu, *cpu);
  // To Flink a bare number is bytes.
  const std::string& memory = size["memory"].text;
  if (const auto mebibytes = parseInteger(memory) ? *parseInteger(memory) >> 20U : jvmMebibytes(memory))
    container.limits.emplace(kMemory, Quantity::ofMebibytes(*mebibytes));
  return container;
}

}  // namespace podberth
