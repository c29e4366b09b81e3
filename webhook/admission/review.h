#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

#include "rules/document/node.h"

namespace podberth {

// An object can have 3 MiB, and a review holds two. Those have about half as many values as this.
inline constexpr std::size_t kMostReviewValues = 600'000;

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
  bool fromControlPlane = true;  // or from someone who is its equal
  Node object;
  Node oldObject;

  // Throws BadReview.
  static Review parse(const std::string& body);
};

}  // namespace podberth
