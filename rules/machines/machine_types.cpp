#include "rules/machines/machine_types.h"

#include "rules/machines/machine_names.h"
#include "rules/profiles/embedded.h"

namespace podberth {
namespace {

// Without its comments. Each row ends in a line feed.
std::string_view tableRows() {
  std::string_view rows = embeddedText("machines");
  while (rows.starts_with('#')) rows.remove_prefix(rows.find('\n') + 1);
  return rows;
}

Machine machineIn(std::string_view row) {
  const StringViews cells = split(row, ' ');
  const auto number = [&](std::size_t column) { return parseInteger(cells.at(column)).value_or(0); };
  const auto text = [&](std::size_t column) { return cells.at(column) == "-" ? std::string_view() : cells[column]; };
  const Provider cloud = cells[0] == "aws" ? Provider::Eks : Provider::Aks;
  return {number(2),
          number(3),
          text(4) == "arm64",
          text(5),
          number(6),
          text(7),
          cells[0] == "google" ? Provider::Gke : cloud,
          text(1),
          number(8),
          number(9)};
}

}  // namespace

// The table is searched as text, so that no run pays for reading all of it.
std::optional<Machine> machineOf(std::string_view type) {
  const std::string wanted = lowercase(type);
  for (std::string_view rows = tableRows(); !rows.empty();) {
    const std::size_t end = rows.find('\n', rows.size() / 2);
    const std::size_t start = rows.rfind('\n', end - 1) + 1;
    const Machine machine = machineIn(rows.substr(start, end - start));
    const std::string name = lowercase(machine.name);
    if (name == wanted) return machine;
    rows = wanted < name ? rows.substr(0, start) : rows.substr(end + 1);
  }
  return machineByName(wanted);
}

std::vector<Machine> machinesOf(Provider cloud) {
  std::vector<Machine> machines;
  for (const std::string_view row : split(trim(tableRows()), '\n')) {
    if (const Machine machine = machineIn(row); machine.cloud == cloud) machines.push_back(machine);
  }
  return machines;
}

}  // namespace podberth
