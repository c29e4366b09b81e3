#include "lint/report/page.h"

#include <array>
#include <utility>

#include "rules/document/text.h"

namespace podberth {
namespace {

std::string_view pageFile(const std::string& name) {
  static constexpr auto kFiles = std::to_array<std::pair<std::string_view, std::string_view>>({
#include "embedded_pages.inc"
  });
  return std::ranges::find(kFiles, name, &decltype(kFiles)::value_type::first)->second;
}

}  // namespace

void writePage(std::string_view name,
               const std::function<void(const std::function<void(std::string_view)>&)>& writeData,
               const Terminal& out) {
  const std::string_view page = pageFile(std::string(name) + ".html");
  const std::size_t style = page.find("<style>\n") + 8;
  const std::size_t end = page.rfind("</body>");
  out.write(page.substr(0, style));
  out.write(pageFile("shared.css"));
  out.write(page.substr(style, end - style));
  out.write(R"(<script id="data" type="application/json">)");
  // With no `<` in it, nothing that a user wrote can end the element that holds the data.
  writeData([&](std::string_view json) { out.write(join(split(json, '<'), "\\u003c")); });
  out.write("</script>\n<script>\n");
  out.write(pageFile("shared.js"));
  out.write(pageFile(std::string(name) + ".js"));
  out.write("</script>\n");
  out.write(page.substr(end));
}

}  // namespace podberth
