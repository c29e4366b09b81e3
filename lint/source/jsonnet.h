#pragma once

#include "lint/io/cache.h"
#include "lint/io/process.h"
#include "lint/source/boundary.h"

namespace podberth {

// One file for the user's jsonnet.
struct JsonnetProgram {
  std::string file;
  Strings libraries;  // the last is searched first
  Strings options;

  // Itself and all that it may import, at any depth. One that lies outside is listed but not read, and the program must
  // then not be run. Throws InputError if an import cannot be told.
  Strings files(const Boundary& boundary) const;
  Fingerprint fingerprint(const Strings& files) const;
  // Within limits, and with none of our environment variables.
  std::optional<ProcessResult> run() const;
};

// What the file gives, as one line of JSON under its name. Adds what it imports to `files`. Throws InputError.
SourcePtr readJsonnet(const std::string& path, const Boundary& boundary, Strings& files);

}  // namespace podberth
