#include "lint/io/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "lint/io/descriptor.h"
#include "rules/document/limits.h"

namespace podberth {
namespace {

// Above this, text stays on disk and is paged in as it is read.
constexpr std::size_t kLargeFile = 32 * limits::kMebibyte;
constexpr std::size_t kLargestFile = 4096 * limits::kMebibyte;

InputError tooLarge(const std::string& name) {
  return {Location::ofFile(name),
          fmt::format("the input is larger than the limit of {} MiB", kLargestFile / limits::kMebibyte),
          "split it, for instance by namespace"};
}

SourcePtr mapFile(int descriptor, std::size_t size, const std::string& name) {
  if (size > kLargestFile) throw tooLarge(name);
  void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (start == MAP_FAILED) throw systemFailure(name, "read the file");
  return decodeSource({.name = name,
                       .text = {static_cast<const char*>(start), size},
                       .storage = std::shared_ptr<void>(start, [size](void* mapped) { ::munmap(mapped, size); }),
                       .relieve = [start, size] { ::madvise(start, size, MADV_DONTNEED); }});
}

// Reads until the end, or until `bytes` is large. Returns whether it reached the end.
bool readSome(int descriptor, std::string& bytes, std::size_t expected, const std::string& name) {
  constexpr std::size_t kLeastRead = 65536;
  while (bytes.size() < kLargeFile) {
    // One byte more than a file should have, so that its end is seen without growing the string.
    const std::size_t before = bytes.size();
    const std::size_t room = expected > 0 && before <= expected ? expected + 1 - before : kLeastRead;
    bytes.resize(before + room);
    const ssize_t count = ::read(descriptor, &bytes[before], room);
    if (count < 0 && errno != EINTR) throw systemFailure(name, "read the file");
    bytes.resize(before + static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    if (count == 0) return true;
  }
  return false;
}

// A long stream goes to a private file that has no name, so that it need not fit in memory.
SourcePtr spool(int descriptor, std::string bytes, const std::string& name) {
  makeSource(name, bytes.substr(0, 4));  // refuses an endless stream of zeros at once
  std::string path = (std::filesystem::temp_directory_path() / "podberth-XXXXXX").string();
  const Descriptor file(::mkostemp(path.data(), O_CLOEXEC));
  if (!file || ::unlink(path.c_str()) != 0) throw systemFailure(name, "make a temporary file");
  std::size_t size = 0;
  do {
    size += bytes.size();
    if (size > kLargestFile) throw tooLarge(name);
    if (!writeAll(file.get(), bytes)) throw systemFailure(name, "write a temporary file");
    bytes.clear();
    readSome(descriptor, bytes, 0, name);
  } while (!bytes.empty());
  return mapFile(file.get(), size, name);
}

SourcePtr readDescriptor(int descriptor, const std::string& name, bool fromStart) {
  struct stat status{};
  if (::fstat(descriptor, &status) != 0) throw systemFailure(name, "read the file");
  const std::size_t size = S_ISREG(status.st_mode) && fromStart ? static_cast<std::size_t>(status.st_size) : 0;
  if (size >= kLargeFile) return mapFile(descriptor, size, name);
  std::string bytes;
  if (!readSome(descriptor, bytes, size, name)) return spool(descriptor, std::move(bytes), name);
  return makeSource(name, std::move(bytes));
}

}  // namespace

InputError systemFailure(const std::string& name, std::string_view doing) {
  return {Location::ofFile(name), fmt::format("cannot {}: {}", doing, std::generic_category().message(errno))};
}

bool writeAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
  return true;
}

SourcePtr readFile(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw systemFailure(path, "open the file");
  return readDescriptor(file.get(), path, true);
}

std::string readBytes(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) throw systemFailure(path, "open the file");
  std::string all;
  for (bool isWhole = false; !isWhole;) {
    std::string part;
    isWhole = readSome(file.get(), part, std::min(static_cast<std::size_t>(status.st_size), kLargeFile), path);
    all += part;
    if (all.size() > kLargestFile) throw tooLarge(path);
  }
  return all;
}

SourcePtr readStandardInput() {
  return readDescriptor(STDIN_FILENO, std::string(kStandardInputName), ::lseek(STDIN_FILENO, 0, SEEK_CUR) == 0);
}

SourcePtr readStream(int descriptor, const std::string& name) { return readDescriptor(descriptor, name, false); }

}  // namespace podberth
