#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

#include "rules/document/value.h"

namespace podberth {

// An object can have 3 MiB, and a review holds two. Those have about half as many values as this.
inline constexpr std::size_t kMostReviewValues = 600'000;

// Its message never quotes the review.
class BadReview : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A review's JSON, less the bulk that no rule reads, of which only the size is kept. Throws BadReview.
Value parseReviewTree(const std::string& body);

}  // namespace podberth
