#pragma once

#include <xxhash.h>
#include <optional>
#include "lint/io/paths.h"
#include "rules/document/text.h"

namespace podberth {

// A hash of all that a render depends on. Its text names the render's file in the cache.
class Fingerprint {
 public:
  void add(std::string_view text);
  void addFile(const std::string& path);
  // By its place on PATH, its size and its date.
  void addProgram(const char* name);
  std::string text() const;

 private:
  XXH128_hash_t hash_{};
};

// A folder in podberth's part of the user's cache, created if missing. Empty if it cannot be created.
std::optional<fs::path> cacheFolder(const char* part);
std::optional<std::string> cachedRender(const Fingerprint& key);
// Does nothing if the cache cannot be written.
void keepRender(const Fingerprint& key, std::string_view text);

}  // namespace podberth
