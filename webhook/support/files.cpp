#include "webhook/support/files.h"

#include <array>
#include <cstdio>
#include <system_error>

#include "rules/document/limits.h"
#include "rules/document/source.h"

namespace podberth {

std::string readWholeFile(const std::string& path) {
  const auto failure = [&] {
    return InputError(Location::ofFile(path), "cannot read the file: " + std::generic_category().message(errno));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) throw failure();
  std::string bytes;
  std::array<char, 16384> buffer{};
  while (std::feof(file.get()) == 0) {
    bytes.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file.get()));
    if (bytes.size() > limits::kDocumentBytes) errno = EFBIG;
    if (std::ferror(file.get()) != 0 || bytes.size() > limits::kDocumentBytes) throw failure();
  }
  return bytes;
}

std::string FileWatch::read(const std::string& path) {
  std::optional<std::string>& content = taken_[path];
  content.reset();
  return content.emplace(readWholeFile(path));
}

bool FileWatch::settledOnChange() {
  Contents now;
  for (const auto& [path, content] : taken_) {
    try {
      now[path] = readWholeFile(path);
    } catch (const InputError&) {
      now[path] = std::nullopt;
    }
  }
  const bool settled = now != taken_ && now == lastSeen_;
  lastSeen_ = std::move(now);
  if (settled) taken_.clear();
  return settled;
}

}  // namespace podberth
