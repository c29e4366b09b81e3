#pragma once

#include <string>

#include "webhook/admission/review_tree.h"

namespace podberth {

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
  Value object;
  Value oldObject;

  // Throws BadReview.
  static Review parse(const std::string& body);
};

}  // namespace podberth
