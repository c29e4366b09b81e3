#pragma once

#include <string>
#include <string_view>

#include "rules/document/source.h"

// All of these throw InputError.
namespace podberth {

inline constexpr std::string_view kStandardInputName = "<stdin>";

SourcePtr readFile(const std::string& path);
// As they are, whatever their encoding.
std::string readBytes(const std::string& path);
SourcePtr readStandardInput();
// To its end. A long stream is kept on disk.
SourcePtr readStream(int descriptor, const std::string& name);
// With the reason that errno gives.
InputError systemFailure(const std::string& name, std::string_view doing);
bool writeAll(int descriptor, std::string_view bytes);

}  // namespace podberth
