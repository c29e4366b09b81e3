#pragma once

#include <optional>
#include <span>

#include "rules/engine/rule.h"
#include "rules/engine/waivers.h"

namespace podberth {

struct ApplyOptions {
  bool unsafe = false;
  // Only what the webhook will do to the pods, which see no class label but their own.
  bool asAdmission = false;
  ReadContext reading;
  std::span<const Ignore> ignores;
};

struct FixedObject {
  Value object;
  StringViews rules;  // whose fixes went in, once for each fix
};

// Applies fixes until none is left, reading the object anew after each rule's, so that no rule need know what
// another does. Empty if there was nothing to fix.
std::optional<FixedObject> applyFixes(const Value& root, Evaluation& evaluation, Catalog catalog, Waivers& waivers,
                                      const ApplyOptions& options);

}  // namespace podberth
