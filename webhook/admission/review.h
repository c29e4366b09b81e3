#pragma once

#include <stdexcept>
#include <string>

#include "rules/document/value.h"

namespace podberth {

// Its message never quotes the review.
class BadReview : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The request of an admission.k8s.io/v1 AdmissionReview.
struct Review {
  std::string uid;
  std::string operation;
  std::string apiVersion;
  std::string kind;
  std::string subResource;
  std::string inNamespace;
  std::string name;              // or the generateName
  bool fromControlPlane = true;  // or from a cluster administrator
  Value object;
  Value oldObject;
  std::size_t cost = 0;  // as costOf gives it, but from the tree

  // The most memory that judging one review may take.
  static constexpr std::size_t kMostCost = std::size_t{128} << 20U;
  // An upper bound on the memory that judging it takes, estimated without parsing.
  static std::size_t costOf(const std::string& body);
  // Throws BadReview.
  static Review parse(const std::string& body);
};

}  // namespace podberth
