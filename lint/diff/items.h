#pragma once

#include "lint/diff/state.h"
#include "lint/explain/answers.h"

namespace podberth {

// Puts what podberth has worked out into the words that `diff` compares and shows.

// " in prod", or nothing.
std::string within(std::string_view environment);
std::string subjectKey(const Object& object, std::string_view environment);

State::Item workloadItem(const Answer& answer);
// Its settings, but not how many nodes it needs.
State::Item poolItem(const Pool& pool, const std::string& environment);
State::Item findingItem(const Finding& finding);

}  // namespace podberth
