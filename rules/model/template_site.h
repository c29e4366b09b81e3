#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "rules/document/text.h"
#include "rules/model/primitives/labels.h"

namespace podberth {

enum class Lifetime : std::uint8_t {
  Service,   // replicas that are replaced for ever
  Job,       // runs to its end
  Daemon,    // one on each node
  Pod,       // a single pod
  Template,  // something else makes pods from it, at a rate unknown
};

// Settings near a pod template, each with some values. It holds if any of them has one of its values.
using Condition = std::map<std::string, Strings>;

// One place in one kind of object that describes pods: a row of the policy's `podTemplates`, which docs/policy.md
// explains key by key.
struct TemplateSite {
  enum class Shape : std::uint8_t { Template, Fields };
  enum class Sizing : std::uint8_t { Declared, FirstContainerAtRunTime, Spark, Flink };

  std::string apiGroup;
  std::string kind;
  std::string path;
  Shape shape = Shape::Template;
  Lifetime lifetime = Lifetime::Service;
  Sizing sizing = Sizing::Declared;
  Strings defaults;
  Strings overlays;
  Strings replicas;
  Strings maxReplicas;
  bool unbounded = false;
  bool onlyWithReplicas = false;
  Strings onlyWith;
  Strings patchedBy;
  Strings metadata;
  Strings containers;
  Strings lacks;
  std::string embedded;
  Labels podLabels;

  // Where a custom resource keeps what a pod spec has.
  std::string placement;
  std::map<std::string, Strings, std::less<>> fields;
  Strings ownFields;
  Strings merges;
  Strings inherits;
  Strings callers;
  std::string parentKind;
  std::string parentLabel;

  // What its operator does.
  Condition when;
  Condition unless;
  Condition pausedWhen;
  Strings podsEach;
  std::string oneFewerWith;
  std::string nameLabel;
  Condition apartWhen;
  Condition apartUnless;
  std::string apartBy;
  std::optional<Condition> keepsOneUnless;

  // Kubernetes' own groups have no dot, and their schemas are known in full.
  bool isBuiltIn() const { return !mentions(apiGroup, "."); }
};

}  // namespace podberth
