#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "rules/model/fleet.h"
#include "rules/model/policy.h"
#include "webhook/admission/review.h"
#include "webhook/admission/surroundings.h"

// What to do with a request. Nothing here knows HTTP, and nothing varies between two calls on one day.
namespace podberth {

enum class Mode : std::uint8_t { Audit, Warn, Enforce };

std::string_view nameOf(Mode mode);

// What a request is judged by. It holds one throughout, so a reload never changes it midway.
struct Grounds {
  Policy policy;
  FleetPtr fleet;
};

// One request, with all that it is judged by.
struct Hearing {
  const Review& review;
  const Grounds& grounds;
  Mode mode;
  std::string today;
  Surroundings surroundings;
  std::function<void()> checkTime = [] {};  // throws once nobody waits for the answer
};

struct Remark {
  std::string_view rule;
  Severity severity;
  std::string text;
  bool denies = false;  // in enforce mode
};

struct Decision {
  enum class Outcome : std::uint8_t { Allowed, Patched, Warned, Denied, Audited };

  Outcome outcome = Outcome::Allowed;
  std::string patch;  // JSON Patch
  StringViews fixes;  // the rules behind it, or in audit mode behind the one withheld
  std::vector<Remark> remarks;

  StringViews rules() const;
};

std::string_view nameOf(Decision::Outcome outcome);

// Applies the safe fixes, and those that the policy opts in to, to a Pod that is being created. It never denies.
Decision mutate(const Hearing& hearing);
// Judges a Pod as it is, and a controller as its pods will be after mutation. It never denies a Node or a PDB.
Decision validate(const Hearing& hearing);

// The AdmissionReview to send back.
std::string responseTo(const Review& review, const Decision& decision, Mode mode, bool mayBeReinvoked = false);

}  // namespace podberth
