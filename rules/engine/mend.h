#pragma once

#include <optional>
#include <span>

#include "rules/engine/rule.h"
#include "rules/engine/waivers.h"

namespace podberth {

struct MendOptions {
  bool unsafe = false;
  // Only what the webhook will do to the pods, which see no class label but their own.
  bool asAdmission = false;
  ReadContext reading;
  std::span<const Ignore> ignores;
};

struct Mended {
  Value object;
  StringViews rules;  // whose fixes went in, once for each fix
};

// Applies fixes until none is left, reading the object anew after each rule's, so that no rule need know what
// another does. Empty if there was nothing to fix.
std::optional<Mended> mend(const Value& root, Evaluation& evaluation, Catalog catalog, Waivers& waivers,
                           const MendOptions& options);

}  // namespace podberth
