#pragma once

#include <map>
#include <optional>
#include <string>

namespace podberth {

// Throws InputError.
std::string readWholeFile(const std::string& path);

// Notices when files change, by their content: times and inodes are unreliable when the kubelet swaps a symbolic link.
class FileWatch {
 public:
  // Reads a file and watches it from now on, even if it cannot be read. Throws InputError.
  std::string read(const std::string& path);
  // True once the files differ from what was read and are unchanged since the last call, so that a half-written file
  // is never loaded. It then forgets all files until they are read again.
  bool settledOnChange();

 private:
  using Contents = std::map<std::string, std::optional<std::string>>;
  Contents taken_;
  Contents lastSeen_;
};

}  // namespace podberth
