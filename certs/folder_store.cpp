#include "certs/folder_store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <system_error>

namespace podberth::certs {
namespace {

int openFolder(const std::string& folder) {
  std::filesystem::create_directories(folder);
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0 || ::flock(descriptor, LOCK_EX) != 0)
    throw std::system_error(errno, std::generic_category(), folder);
  return descriptor;
}

}  // namespace

FolderStore::FolderStore(std::string folder) : folder_(std::move(folder)), lock_(openFolder(folder_)) {}
FolderStore::~FolderStore() { ::close(lock_); }

std::string FolderStore::readOne(const char* name) const {
  const std::string path = folder_ + "/" + name;
  std::ifstream file(path);
  // Taking a file that we may not read for a missing one would replace it.
  if (!file && errno != ENOENT) throw std::system_error(errno, std::generic_category(), path);
  return {std::istreambuf_iterator<char>(file), {}};
}

Material FolderStore::read() {
  Material material{readOne("ca.crt"), readOne("ca.key"), readOne("tls.crt"), readOne("tls.key")};
  for (const char* name : {"ca.crt", "tls.crt"}) {
    struct stat status{};
    if (::fstatat(lock_, name, &status, 0) == 0)
      material.settledSince = std::max(material.settledSince.value_or(Time()), Time(Duration(status.st_mtime)));
  }
  return material;
}

void FolderStore::writeOne(const char* name, const std::string& text, bool secret) const {
  if (readOne(name) == text) return;
  // mkostemp makes it private from the start.
  std::string temporary = folder_ + "/.new-XXXXXX";
  const int file = ::mkostemp(temporary.data(), O_CLOEXEC);
  const bool written = file >= 0 && ::write(file, text.data(), text.size()) == std::ssize(text) &&
                       ::fchmod(file, secret ? 0600 : 0644) == 0 && ::fsync(file) == 0 &&
                       ::renameat(AT_FDCWD, temporary.c_str(), lock_, name) == 0;
  const int cause = errno;
  if (file >= 0) ::close(file);
  if (written) return;
  ::unlink(temporary.c_str());
  throw std::system_error(cause, std::generic_category(), folder_ + "/" + name);
}

bool FolderStore::write(const Material& material) {
  writeOne("ca.key", material.authorityKey, true);
  writeOne("ca.crt", material.bundle, false);
  writeOne("tls.key", material.key, true);
  writeOne("tls.crt", material.certificate, false);
  return true;
}

}  // namespace podberth::certs
