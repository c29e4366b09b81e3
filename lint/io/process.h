#pragma once

#include <optional>
#include <string>

#include "rules/document/text.h"

namespace podberth {

struct ProcessResult {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

// Runs a program from PATH with no shell between, and with nothing on its standard input.
// Empty if there is no such program.
std::optional<ProcessResult> runProgram(Strings arguments);

}  // namespace podberth
