#pragma once

#include <string>
#include <vector>

#include "rules/document/path.h"
#include "rules/document/text.h"
#include "rules/model/policy.h"
#include "rules/model/primitives/labels.h"

namespace podberth {

struct Fault {
  Path path;
  std::string what;
  std::string remedy;
  bool gated = false;            // some clusters accept it, or some clients correct it
  bool isContradiction = false;  // of two values that are both written
};

// The API server's validation, for the fields that decide placement.
class Validator {
 public:
  // With `placeholders`, a value that another tool will fill in is taken on trust.
  Validator(bool placeholders, const Policy& policy) : placeholders_(placeholders), policy_(&policy) {}

  std::vector<Fault> faults;
  const Labels* podLabels = nullptr;  // of the pod in hand

  void metadata(const Field& field);
  void labels(const Field& map, std::string_view noun);
  void tolerations(const Field& list);
  void affinity(const Field& field);
  void spreadConstraints(const Field& list);
  void resources(const Field& field, bool podLevel);

  // Each is true if the field is there, of that kind and worth a closer look. An absent field is no fault.
  bool isMap(const Field& field);
  bool isList(const Field& field);
  bool isText(const Field& field, std::string_view noun = "the field");
  bool isWhole(const Field& field);

 private:
  void fault(const Field& field, std::string what, std::string remedy);
  bool isKind(const Field& field, bool right, std::string_view wanted);
  bool isPending(const Value& value) const { return placeholders_ && isPlaceholder(value.text); }
  void oneOf(const Field& field, const StringViews& choices, std::string_view noun);
  void labelKey(const Field& field, std::string_view key, std::string_view noun);
  void labelValue(const Field& field, std::string_view noun);
  void toleration(const Field& field);
  void expression(const Field& field, bool numeric, bool checkValues);
  void nodeTerm(const Field& term, bool required);
  void podTerm(const Field& term);
  void labelKeys(const Field& holder, const char* name);
  void labelSelector(const Field& selector);
  void weight(const Field& field);
  void amount(const Field& entry, bool podLevel);

  bool placeholders_;
  const Policy* policy_;
};

}  // namespace podberth
