#include "lint/io/cache.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <array>
#include <chrono>
#include <cstdlib>
#include <mutex>
#include "lint/io/files.h"
#include "lint/io/scratch.h"

namespace podberth {

namespace {

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void dropOldRenders(const fs::path& folder) {
  constexpr std::chrono::days kKept(30);
  std::error_code error;
  for (const std::string& name : namesIn(folder)) {
    const auto used = fs::last_write_time(folder / name, error);
    if (!error && used < fs::file_time_type::clock::now() - kKept) fs::remove(folder / name, error);
  }
}

}  // namespace

// Each text is hashed alone, so that two cannot run together.
void Fingerprint::add(std::string_view text) {
  const std::array hashes{hash_, XXH3_128bits(text.data(), text.size())};
  hash_ = XXH3_128bits(hashes.data(), sizeof(hashes));
}

void Fingerprint::addFile(const std::string& path) {
  add(path);
  add(readBytes(path));
}

void Fingerprint::addProgram(const char* name) {
  for (const std::string_view folder : split(setting("PATH"), ':')) {
    const fs::path program = fs::path(folder) / name;
    struct stat status{};
    if (::access(program.c_str(), X_OK) != 0 || ::stat(program.c_str(), &status) != 0) continue;
    add(fmt::format("{} {} {} {} {}", PODBERTH_VERSION, program.string(), status.st_size, status.st_mtim.tv_sec,
                    status.st_mtim.tv_nsec));
    return;
  }
}

std::string Fingerprint::text() const { return fmt::format("{:016x}{:016x}", hash_.high64, hash_.low64); }

std::optional<fs::path> cacheFolder(const char* part) {
  if (setting("XDG_CACHE_HOME").empty() && setting("HOME").empty()) return std::nullopt;
  const fs::path own =
      (setting("XDG_CACHE_HOME").empty() ? fs::path(setting("HOME")) / ".cache" : fs::path(setting("XDG_CACHE_HOME"))) /
      "podberth";
  std::error_code error;
  if (fs::create_directories(own / part, error)) fs::permissions(own, fs::perms::owner_all, error);
  return isFolder(own / part) ? std::optional(own / part) : std::nullopt;
}

std::optional<std::string> cachedRender(const Fingerprint& key) {
  const auto folder = cacheFolder("renders");
  if (!folder || !isFile(*folder / key.text())) return std::nullopt;
  std::error_code error;
  fs::last_write_time(*folder / key.text(), fs::file_time_type::clock::now(), error);
  try {
    return readBytes((*folder / key.text()).string());
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void keepRender(const Fingerprint& key, std::string_view text) {
  const auto folder = cacheFolder("renders");
  if (!folder) return;
  static std::once_flag swept;
  std::call_once(swept, dropOldRenders, *folder);
  try {
    const Scratch scratch(*folder);
    std::error_code error;
    fs::rename(scratch.write("render", text), *folder / key.text(), error);
  } catch (const InputError&) {
    return;
  }
}

}  // namespace podberth
