#include "lint/io/replace_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <map>
#include "lint/io/descriptor.h"
#include "lint/io/files.h"
#include "rules/document/text.h"

namespace podberth {

namespace {

// An interrupt waits until the temporary file is gone.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t all;
    sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  ~SignalsHeld() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;

 private:
  sigset_t before_{};
};

// An ACL is one of them.
std::map<std::string, std::string> attributesOf(const std::string& path) {
  constexpr std::size_t kLargest = 65536;
  const auto lengthOf = [](ssize_t count) { return static_cast<std::size_t>(std::max<ssize_t>(count, 0)); };
  std::string names(kLargest, '\0');
  names.resize(lengthOf(::listxattr(path.c_str(), names.data(), names.size())));
  std::map<std::string, std::string> attributes;
  for (const std::string_view name : split(names, '\0')) {
    if (name.empty()) continue;
    std::string& value = attributes[std::string(name)] = std::string(kLargest, '\0');
    value.resize(lengthOf(::getxattr(path.c_str(), std::string(name).c_str(), value.data(), value.size())));
  }
  return attributes;
}

// Returns what could not be kept, or null.
const char* makeLike(const std::string& old, const struct stat& status, const std::string& made, int descriptor) {
  if (::fchown(descriptor, status.st_uid, status.st_gid) != 0)
    return "keep the file's owner and group, so it is unchanged";
  const auto wanted = attributesOf(old);
  auto inherited = attributesOf(made);
  const char* attributes = "keep the file's extended attributes, so it is unchanged";
  for (const auto& [name, value] : inherited) {
    if (!wanted.contains(name) && ::fremovexattr(descriptor, name.c_str()) != 0) return attributes;
  }
  for (const auto& [name, value] : wanted) {
    const bool isThere = inherited.contains(name) && inherited[name] == value;
    if (!isThere && ::fsetxattr(descriptor, name.c_str(), value.data(), value.size(), 0) != 0) return attributes;
  }
  return ::fchmod(descriptor, status.st_mode & 07777U) != 0 ? "keep the file's mode, so it is unchanged" : nullptr;
}

void requireReplaceable(const std::string& path, const struct stat& status) {
  const Location location = Location::ofFile(path);
  if (!S_ISREG(status.st_mode)) throw InputError(location, "cannot write here: it is not a regular file");
  if ((status.st_mode & 0222U) == 0 || ::access(path.c_str(), W_OK) != 0)
    throw InputError(location, "the file is read-only, so it is unchanged", "make it writable");
  if (status.st_nlink > 1)
    throw InputError(location, "the file has other hard links, which a safe write would split off, so it is unchanged",
                     "apply what `podberth fix --diff` prints");
}

}  // namespace

void replaceFile(const std::string& path, std::string_view bytes) {
  std::error_code unresolved;
  std::filesystem::path target = std::filesystem::weakly_canonical(path, unresolved);
  if (unresolved) target = path;
  struct stat old{};
  const bool exists = ::stat(target.c_str(), &old) == 0;
  if (exists) requireReplaceable(path, old);
  const SignalsHeld held;
  std::string temporary = (target.parent_path() / ".podberth-XXXXXX").string();
  const Descriptor file(::mkostemp(temporary.data(), O_CLOEXEC));
  if (!file) throw systemFailure(path, "write the file");
  const mode_t mask = ::umask(0);
  ::umask(mask);
  const char* unwritten = "write the file, so it is unchanged";
  const char* failed =
      writeAll(file.get(), bytes) && (exists || ::fchmod(file.get(), 0666U & ~mask) == 0) ? nullptr : unwritten;
  if (failed == nullptr && exists) failed = makeLike(target.string(), old, temporary, file.get());
  if (failed == nullptr && (::fsync(file.get()) != 0 || ::rename(temporary.c_str(), target.c_str()) != 0))
    failed = unwritten;
  if (failed == nullptr) return;
  const int cause = errno;
  ::unlink(temporary.c_str());
  errno = cause;
  throw systemFailure(path, failed);
}

}  // namespace podberth
