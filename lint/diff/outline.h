#pragma once

#include <cstdint>
#include <set>
#include "rules/document/text.h"

namespace podberth {

// One value in a text, with the keys above it.
struct Setting {
  std::string path;  // as in placement-lines.yaml
  std::string value;
  std::string key;  // the last of the path, as it is written
  std::uint32_t line = 1;

  bool operator==(const Setting& other) const { return path == other.path && value == other.value; }
  // The parts of its value, spelt so that NO_SCHEDULE equals NoSchedule.
  std::set<std::string> words() const;
};
using Settings = std::vector<Setting>;

// Goes by indentation, brackets and `key: value` or `key = value` alone. So it reads YAML, JSON, HCL, Jsonnet and
// templates of them alike, whether or not they parse. Comments, quotes and layout are left out.
Settings outlineOf(std::string_view text, const std::string& file = {});

// Takes what both have out of both, wherever it stands.
void dropCommon(Settings& before, Settings& now);

// These go by placement-lines.yaml.
bool mayHoldPlacement(const std::string& file);
// Such as test data, documentation or a CI workflow.
bool isSeldomDeployed(const std::string& file);
bool mayBearOnPlacement(const Setting& setting, const std::string& file);
bool isExpression(const Setting& setting);
bool isOfAPool(const Setting& setting);
bool namesAClass(const Setting& setting);

}  // namespace podberth
