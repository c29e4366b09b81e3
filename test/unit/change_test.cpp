#include "rules/engine/change.h"

#include <gtest/gtest.h>
#include <algorithm>

#include "rules/document/parser/parse.h"
#include "rules/document/write.h"

namespace podberth {
namespace {

std::string patchBetween(std::string_view before, std::string_view after) {
  const Value original = parseYaml(before);
  const Value edited = parseYaml(after);
  return toJson(toJsonPatch(changesBetween(original, edited)));
}

TEST(ListChanges, KeepWhatFollowsARemovedItem) {
  EXPECT_EQ(patchBetween("[a, b, c]", "[c, d]"),
            R"([{"op":"remove","path":"/0"},{"op":"remove","path":"/0"},{"op":"add","path":"/-","value":"d"}])");
  EXPECT_EQ(patchBetween("[a, b, c]", "[x]"),
            R"([{"op":"replace","path":"/0","value":"x"},{"op":"remove","path":"/1"},{"op":"remove","path":"/1"}])");
}

TEST(ListChanges, FindTheOneItemThatIsLeftOfMany) {
  Value many = Value::list();
  for (int item = 0; item < 500; ++item) many.append(item);
  const Value last = Value::list({499});
  const std::vector<Change> changes = changesBetween(many, last);
  EXPECT_EQ(changes.size(), 499U);
  EXPECT_EQ(std::ranges::count(changes, Change::Op::Remove, &Change::op), 499);
}

}  // namespace
}  // namespace podberth
