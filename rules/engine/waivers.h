#pragma once

#include <set>
#include <span>
#include <string>

#include "rules/engine/rule.h"

namespace podberth {

// Decides which findings the user has waived, and remembers which waivers did any work.
class Waivers {
 public:
  // `today` is YYYY-MM-DD.
  Waivers(const Policy& policy, std::string today) : policy_(&policy), today_(std::move(today)) {}

  // `more` adds to the object's own ignores.
  bool covers(const Finding& finding, std::span<const Ignore> more = {});
  // Returns how many it took away.
  std::size_t apply(Findings& findings);

  bool hasExpired(const Waiver& waiver) const { return !waiver.until.empty() && waiver.until < today_; }
  bool wasUsed(const Waiver& waiver) const { return used_.contains(&waiver); }
  bool wasUsed(const Ignore& ignore) const { return used_.contains(&ignore); }

 private:
  const Policy* policy_;
  std::string today_;
  std::set<const void*> used_;
};

// The UTC date, as Waivers wants it, of a time in seconds since 1970.
std::string dateOf(std::int64_t unixSeconds);

}  // namespace podberth
