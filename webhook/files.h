#pragma once

#include <map>
#include <optional>
#include <string>

namespace podberth {

// Throws InputError.
std::string readWholeFile(const std::string& path);

// Notices when files change, by their content: times and inodes say little when the kubelet swaps a symbolic link.
class FileWatch {
 public:
  // Reads a file and watches it from now on, even if it cannot be read. Throws InputError.
  std::string read(const std::string& path);
  // True once the files differ from what was read and have held still since the last call, so that a file is not
  // taken while half written. The watch then starts afresh with the next reads.
  bool settledOnChange();

 private:
  using Contents = std::map<std::string, std::optional<std::string>>;
  Contents taken_;
  Contents lastSeen_;
};

}  // namespace podberth
