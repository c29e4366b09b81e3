#pragma once

#include "rules/document/text.h"

namespace podberth {

// A tool's message on one line, with "..." for whatever may be a secret. Tools quote their input in too many ways to
// list, so a word stays only if it is known to be harmless: one of the tools' own, one of `harmless`, or a file name, a
// key or the message of a `required` in one of `files`.
std::string complaintOf(std::string_view errors, const Strings& files, std::string_view harmless = {});

}  // namespace podberth
