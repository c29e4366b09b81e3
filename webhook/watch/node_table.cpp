#include "webhook/watch/node_table.h"
#include "rules/document/write.h"

#include <fmt/format.h>
#include <algorithm>

namespace podberth {

bool NodeTable::put(const Value& node) {
  Pool read = readNode(node, {});
  const NodeShape& shape = read.shapes.front();
  const Member member{
      std::hash<std::string>()(fmt::format("{}\n{}\n{}\n{}", describe(shape.labels), describe(shape.taints),
                                           toJson(toValue(shape.size)), shape.cordoned)),
      shape.nodes.front()};
  const auto known = members_.find(read.name);
  if (known != members_.end() && known->second.group == member.group && known->second.name == member.name) return false;
  remove(read.name);
  members_.emplace(read.name, member);
  Group& group = groups_[member.group];
  group.members.insert(member.name);
  group.changed = true;
  read.declaredTaints.clear();
  if (!group.pool) group.pool = std::make_shared<const Pool>(std::move(read));
  return true;
}

bool NodeTable::remove(const std::string& name) {
  const auto known = members_.extract(name);
  if (!known) return false;
  Group& group = groups_.at(known.mapped().group);
  group.members.erase(known.mapped().name);
  group.changed = true;
  if (group.members.empty()) groups_.erase(known.mapped().group);
  return true;
}

std::shared_ptr<const NodeGroups> NodeTable::publish() {
  NodeGroups all;
  all.reserve(groups_.size());
  for (auto& [digest, group] : groups_) {
    if (std::exchange(group.changed, false)) {
      Pool pool = *group.pool;
      pool.shapes.front().nodes.assign(group.members.begin(), group.members.end());
      pool.name = group.members.begin()->name;
      pool.name = std::string(poolNameOf(pool));
      pool.minNodes = pool.maxNodes = std::ssize(group.members);
      group.pool = std::make_shared<const Pool>(std::move(pool));
    }
    all.push_back(group.pool);
  }
  std::ranges::sort(all, {},
                    [](const auto& pool) -> const std::string& { return pool->shapes.front().nodes.front().name; });
  return std::make_shared<const NodeGroups>(std::move(all));
}

}  // namespace podberth
