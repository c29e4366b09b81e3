#include "rules/importers/start_up.h"

namespace podberth {

// eksctl's variables hold just what the group declares.
void StartUpSettings::add(std::string_view script) {
  labels = labels || (mentions(script, "node-labels") && !mentions(script, "NODE_LABELS"));
  taints = taints || mentions(script, "node-taints") || mentions(script, "registerWithTaints") ||
           (mentions(script, "register-with-taints") && !mentions(script, "NODE_TAINTS"));
}

void StartUpSettings::addAllIn(const Value& scripts) {
  if (scripts.isUnknown) labels = taints = true;
  add(scripts.text);
  for (const Value& part : scripts.children) addAllIn(part);
}

}  // namespace podberth
