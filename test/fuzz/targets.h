#pragma once

#include <map>
#include <string>
#include <string_view>

namespace podberth {

// Each may refuse its input, and throws std::logic_error if a promise is broken. The names are those of the folders
// in test/fuzz/inputs.
const std::map<std::string, void (*)(std::string_view), std::less<>>& fuzzTargets();

}  // namespace podberth
