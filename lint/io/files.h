#pragma once

#include <string>
#include <string_view>

#include "rules/document/source.h"

// All of these throw InputError.
namespace podberth {

inline constexpr std::string_view kStandardInputName = "<stdin>";

SourcePtr readFile(const std::string& path);
SourcePtr readStandardInput();
// To its end. A long stream is kept on disk.
SourcePtr readStream(int descriptor, const std::string& name);
// Leaves the file whole, old or new, whatever happens meanwhile. Follows symbolic links, and keeps owner and mode.
void replaceFile(const std::string& path, std::string_view bytes);

}  // namespace podberth
