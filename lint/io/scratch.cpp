#include "lint/io/scratch.h"

#include <fcntl.h>
#include <cstdlib>
#include "lint/io/descriptor.h"
#include "lint/io/files.h"

namespace podberth {

Scratch::Scratch(const fs::path& parent) {
  std::error_code error;
  std::string name = ((parent.empty() ? fs::temp_directory_path(error) : parent) / "podberth-XXXXXX").string();
  if (::mkdtemp(name.data()) == nullptr) throw systemFailure(name, "make a temporary folder");
  path_ = identityOf(name);
}

Scratch::~Scratch() {
  std::error_code error;
  fs::remove_all(path_, error);
}

std::string Scratch::write(const fs::path& name, std::string_view bytes) const {
  const fs::path whole = path_ / name;
  std::error_code error;
  fs::create_directories(whole.parent_path(), error);
  const Descriptor file(::open(whole.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600));
  if (!file || !writeAll(file.get(), bytes)) throw systemFailure(whole.string(), "write a temporary file");
  return whole.string();
}

}  // namespace podberth
