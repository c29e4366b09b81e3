#pragma once

#include "rules/terraform/configuration.h"

// What the resources of Terraform's kubernetes and helm providers install. Unknown parts stay unknown.
namespace podberth {

// Whether it is one of the kubernetes_* resources that bear on placement, other than kubernetes_manifest.
bool isKubernetesResource(std::string_view type);
Value objectOfResource(terraform::Instance& instance);
// Gives strings and numbers the type that their field has, as the provider does.
void convertScalars(Value& object);
// Whether it is of a kind that only bears on workloads, such as a quota.
bool isRelatedObject(const Value& object);
// The first unknown part without which there is no pod to judge.
const Value* unknownEssential(const Value& object);

Value objectOfRelease(terraform::Instance& instance);

}  // namespace podberth
