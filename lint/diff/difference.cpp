#include "lint/diff/difference.h"

#include <fmt/format.h>
#include <map>
#include <set>

namespace podberth {
namespace {

using Items = std::vector<State::Item>;

// Pairs by key, and by file where a key is shared. An item whose file or overlay has only moved finds its partner too.
Difference::Changes paired(const Items& before, const Items& now, const std::set<std::string>& overlays = {}) {
  enum class Likeness : std::uint8_t { Whole, File, Key };
  std::map<std::string_view, std::vector<const State::Item*>> left;
  std::map<std::string_view, std::set<std::string_view>> files;
  for (const State::Item& item : before) left[item.key].push_back(&item);
  for (const State::Item& item : now) files[item.key].insert(item.file);
  Difference::Changes pairs;
  for (const State::Item& item : now) pairs.push_back({nullptr, &item, {}, files[item.key].size() > 1});
  for (const Likeness wanted : {Likeness::Whole, Likeness::File, Likeness::Key}) {
    for (Difference::Change& pair : pairs) {
      std::vector<const State::Item*>& rivals = left[pair.now->key];
      const auto partner = std::ranges::find_if(rivals, [&](const State::Item* one) {
        if (one->overlay != pair.now->overlay)
          return wanted == Likeness::Key && (!overlays.contains(one->overlay) || !overlays.contains(pair.now->overlay));
        return wanted == Likeness::Key ||
               (one->file == pair.now->file && (wanted == Likeness::File || one->aspects == pair.now->aspects));
      });
      if (pair.before != nullptr || partner == rivals.end()) continue;
      pair.before = *partner;
      rivals.erase(partner);
    }
  }
  for (const auto& [key, items] : left) {
    for (const State::Item* item : items) pairs.push_back({item, nullptr, {}, !files[key].empty()});
  }
  return pairs;
}

Difference::Changes changed(const Items& before, const Items& now) {
  Difference::Changes changes = paired(before, now);
  for (Difference::Change& change : changes) {
    if (change.now == nullptr) continue;
    for (const auto& [name, value] : change.now->aspects) {
      const std::string_view old = change.before != nullptr ? aspectOf(*change.before, name) : "";
      const bool saysNothing = change.before == nullptr && name != "pools" && name != "allowed" && name != "nodes";
      // A pod that has nowhere to go prefers nothing, which is no news.
      const bool follows =
          name == "prefers" && (aspectOf(*change.now, "pools") == kStranded || (old == "unknown" && value == "none"));
      if (old != value && !saysNothing && !follows) change.aspects.push_back({name, std::string(old), value});
    }
  }
  std::erase_if(changes, [](const Difference::Change& one) {
    return one.before != nullptr && one.now != nullptr && one.aspects.empty();
  });
  std::ranges::stable_partition(changes, &Difference::Change::strands);
  return changes;
}

}  // namespace

std::string_view aspectOf(const State::Item& item, std::string_view name) {
  const auto found = std::ranges::find_if(item.aspects, [&](const auto& one) { return one.first == name; });
  return found != item.aspects.end() ? std::string_view(found->second) : "unknown";
}

bool Difference::Change::strands() const {
  return std::ranges::any_of(aspects, [](const Aspect& one) { return one.now == kStranded; });
}

Difference::Difference(const State& old, const State& current)
    : before(old),
      now(current),
      workloads(changed(old.workloads, current.workloads)),
      capacity(changed(old.capacity, current.capacity)) {
  std::erase_if(capacity, [](const Change& one) { return one.now != nullptr && one.aspects.empty(); });
  const auto fails = [](const State::Item* drill) {
    return drill != nullptr && aspectOf(*drill, "outcome") != kSurvives;
  };
  for (const Change& pair : paired(old.drills, current.drills)) {
    if (fails(pair.now) && !fails(pair.before)) failingDrills.push_back(pair);
    if (fails(pair.before) && pair.now != nullptr && !fails(pair.now)) mendedDrills.push_back(pair);
  }
  // Deleting a workload mends nothing.
  std::set<std::string_view> deleted;
  for (const Change& one : workloads) {
    if (one.now == nullptr) deleted.insert(one.before->key);
  }
  std::set<std::string> lasting;
  std::ranges::set_intersection(old.overlays, current.overlays, std::inserter(lasting, lasting.end()));
  std::set<std::tuple<bool, std::string_view, std::string_view, std::string_view>> shown;
  for (const Change& pair : paired(old.findings, current.findings, lasting)) {
    const State::Item& item = pair.item();
    if ((pair.before != nullptr && pair.now != nullptr) ||
        !shown.emplace(pair.now != nullptr, item.title, item.file, aspectOf(item, "line")).second)
      continue;
    if (pair.before == nullptr) newFindings.push_back(pair);
    if (pair.now == nullptr && !deleted.contains(aspectOf(*pair.before, "workload"))) mendedFindings.push_back(pair);
  }
  std::ranges::stable_sort(newFindings, std::greater(), [](const Change& one) { return one.now->severity; });
}

std::string Difference::totals() const {
  Strings parts;
  const auto stranded = std::ranges::count_if(workloads, &Change::strands);
  if (!workloads.empty())
    parts.push_back(fmt::format("{} changed{}", counted(workloads.size(), "workload"),
                                stranded > 0 ? fmt::format(", {} stranded", stranded) : ""));
  if (before.nodes != now.nodes) {
    parts.push_back(fmt::format("nodes {} -> {}", before.nodes, now.nodes));
  } else if (!capacity.empty()) {
    parts.emplace_back("capacity changed");
  }
  if (!failingDrills.empty()) parts.push_back(counted(failingDrills.size(), "drill") + " newly failing");
  if (!mendedDrills.empty()) parts.push_back(counted(mendedDrills.size(), "drill") + " mended");
  if (!newFindings.empty()) parts.push_back(counted(newFindings.size(), "new finding"));
  if (!mendedFindings.empty()) parts.push_back(counted(mendedFindings.size(), "mended finding"));
  if (parts.empty())
    parts.push_back(fmt::format("No change in placement for {}", counted(now.workloads.size(), "workload")));
  if (now.capacity.empty() && !now.workloads.empty()) parts.emplace_back("no node pools were given");
  if (now.summary.notJudged > 0) parts.push_back(fmt::format("{} not judged", now.summary.notJudged));
  if (const std::size_t unread = before.summary.unreadable + now.summary.unreadable; unread > 0)
    parts.push_back(counted(unread, "input") + " could not be read");
  return join(parts, "; ") + ".";
}

}  // namespace podberth
