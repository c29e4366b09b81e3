#include <gtest/gtest.h>

#include "rules/machines/machine_types.h"
#include "rules/model/primitives/pattern.h"
#include "rules/model/primitives/quantity.h"
#include "rules/model/primitives/selector.h"

namespace podberth {
namespace {

Quantity quantity(std::string_view text) { return Quantity::parse(text).value_or(Quantity::ofUnits(-1)); }

TEST(Quantities, CompareByValue) {
  EXPECT_EQ(quantity("1"), quantity("1000m"));
  EXPECT_EQ(quantity("0.125Gi"), quantity("128Mi"));
  EXPECT_EQ(quantity("1e9"), quantity("1G"));
  EXPECT_LT(quantity("1G"), quantity("1Gi"));
  EXPECT_EQ(quantity("0.1") + quantity("0.2"), quantity("300m"));
  EXPECT_LT(quantity("9007199254740992"), quantity("9007199254740993"));
}

TEST(Quantities, RoundUpAndSaturate) {
  EXPECT_EQ(quantity("1e-30"), quantity("1n"));
  EXPECT_EQ(Quantity::read("0.0001"), quantity("1m"));
  EXPECT_EQ(quantity("1500m").units(), 2);
  EXPECT_EQ(quantity("1e2000000000"), quantity("8Ei") * 1000);
}

TEST(Quantities, AreWrittenInTheirShortestExactForm) {
  for (const char* text : {"0", "1500m", "2", "200M", "512Mi", "1536Mi", "1k"}) EXPECT_EQ(quantity(text).text(), text);
}

TEST(Requirements, AreSatisfiableIfOneValueMeetsThemAll) {
  const auto can = [](const Requirements& all) { return satisfiable("k", all); };
  EXPECT_TRUE(can({{"k", Operator::In, {"a", "b"}}, {"k", Operator::NotIn, {"a"}}}));
  EXPECT_FALSE(can({{"k", Operator::In, {"a"}}, {"k", Operator::NotIn, {"a"}}}));
  EXPECT_TRUE(can({{"k", Operator::DoesNotExist}, {"k", Operator::NotIn, {"a"}}}));
  EXPECT_FALSE(can({{"k", Operator::DoesNotExist}, {"k", Operator::Exists}}));
  EXPECT_TRUE(can({{"k", Operator::Gt, {"2"}}, {"k", Operator::Lt, {"5"}}, {"k", Operator::NotIn, {"3"}}}));
  EXPECT_FALSE(can({{"k", Operator::Gt, {"2"}}, {"k", Operator::Lt, {"4"}}, {"k", Operator::NotIn, {"3"}}}));
}

TEST(Patterns, MatchWholeStrings) {
  EXPECT_TRUE(Pattern("a|b.*").matches("bc"));
  EXPECT_FALSE(Pattern("a|b").matches("ab"));
  EXPECT_THROW(Pattern("(a{1000}){1000}"), std::invalid_argument);
}

TEST(MachineTypes, GiveTheirPublishedSize) {
  const std::map<std::string, std::tuple<int, double, bool>> published{
      {"Standard_D4s_v5", {4, 16, false}},   {"Standard_E16-8ds_v5", {8, 128, false}},
      {"Standard_D8pls_v5", {8, 16, true}},  {"Standard_DS3_v2", {4, 14, false}},
      {"Standard_F16s_v2", {16, 32, false}}, {"Standard_E96s_v5", {96, 672, false}},
      {"r6idn.2xlarge", {8, 64, false}},     {"c7g.medium", {1, 2, true}},
      {"t3.medium", {2, 4, false}},          {"p3.8xlarge", {32, 244, false}},
      {"n1-standard-2", {2, 7.5, false}},    {"n2-custom-6-12288", {6, 12, false}},
      {"t2a-standard-4", {4, 16, true}},     {"a2-highgpu-2g", {24, 170, false}}};
  for (const auto& [type, size] : published) {
    const Machine machine = machineOf(type).value_or(Machine());
    EXPECT_EQ(std::tuple(static_cast<int>(machine.cpus), static_cast<double>(machine.mebibytes) / 1024, machine.arm),
              size)
        << type;
  }
  for (const char* type : {"Standard_Q128s", "q2iedn.xlarge", "m9z.metal", "q3-ultramem-32", "", "~"})
    EXPECT_FALSE(machineOf(type)) << type;
}

TEST(MachineTable, FindsEveryRow) {
  for (const Provider cloud : {Provider::Aks, Provider::Eks, Provider::Gke}) {
    const std::vector<Machine> machines = machinesOf(cloud);
    EXPECT_GT(machines.size(), 500U);
    for (const Machine& machine : machines) EXPECT_EQ(machineOf(machine.name).value_or(Machine()).name, machine.name);
  }
}

}  // namespace
}  // namespace podberth
