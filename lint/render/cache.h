#pragma once

#include <optional>
#include "lint/io/paths.h"
#include "rules/document/text.h"

namespace podberth {

// What a render depends on, as a file name.
class Fingerprint {
 public:
  void add(std::string_view text);
  void addFile(const std::string& path);
  // By its place on PATH, its size and its date.
  void addProgram(const char* name);
  std::string text() const;

 private:
  __extension__ using Wide = unsigned __int128;
  Wide hash_ = (Wide{0x6C62272E07BB0142} << 64U) | 0x62B821756295C58DU;
};

// A part of the user's cache for podberth, which is made if need be. Empty if there can be none.
std::optional<fs::path> cacheFolder(const char* part);
std::optional<std::string> cachedRender(const Fingerprint& key);
// A cache that cannot be written is no fault.
void keepRender(const Fingerprint& key, std::string_view text);

}  // namespace podberth
