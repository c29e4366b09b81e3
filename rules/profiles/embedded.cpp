#include "rules/profiles/embedded.h"

#include <array>
#include <utility>

namespace podberth {

std::string_view embeddedText(std::string_view name) {
  static constexpr auto kFiles = std::to_array<std::pair<std::string_view, std::string_view>>({
#include "embedded_profiles.inc"
  });
  for (const auto& [file, text] : kFiles) {
    if (file.substr(0, file.rfind('.')) == name) return text;
  }
  return {};
}

SourcePtr embeddedFile(std::string_view name) {
  const std::string_view text = embeddedText(name);
  if (text.empty()) return nullptr;
  return std::make_shared<const Source>(Source{.name = "<" + std::string(name) + ">", .text = text});
}

}  // namespace podberth
