#include "lint/gitops/deployed_sources.h"

#include <fmt/format.h>
#include "lint/io/paths.h"
#include "lint/render/chart_store.h"
#include "rules/document/parser/parse.h"
#include "rules/document/parser/split.h"

namespace podberth {

std::string pathInRepository(const ManifestPtr& source, const Value& reference, const std::string& path) {
  if (!source || source->kind() != "ArtifactGenerator") return path;
  // "@alias/apps/**" is /apps.
  const auto folderOf = [](const std::string& text) {
    return tidy(fs::path("/") / text.substr(0, text.find('*')).erase(0, text.find('/')));
  };
  const std::string wanted = tidy(fs::path("/") / path);
  std::string found = path;
  for (const Field& artifact : Field(source->spec())["artifacts"].items()) {
    for (const Value& copy : (*artifact)["copy"].items()) {
      const std::string to = folderOf(copy["to"].text);
      if ((*artifact)["name"].text == reference["name"].text && copy["from"].text.ends_with("/**") &&
          isWithin(wanted, to))
        found = folderOf(copy["from"].text) + "/" + wanted.substr(to.size());
    }
  }
  return found;
}

Gap absentPath(std::string_view url, std::string_view path, const Checkout& checkout) {
  if (checkout.isAnother(url))
    return {fmt::format("installs {} from another repository, {}", path.empty() ? "." : path,
                        RemoteChart{std::string(url)}.text()),
            "run podberth in that repository", Path()};
  return {fmt::format("installs {}, which is not in this repository", path),
          "correct the path, or run podberth in the repository that has it", Path()};
}

Value parseValues(std::string_view text) {
  try {
    Value values = Value::map();
    for (const Chunk& chunk : splitDocuments(makeSource("", std::string(text)))) {
      const Value document = parseChunk(chunk);
      if (!document.isMap() && !document.isNull()) return {};
      mergeInto(values, document);
    }
    return values;
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace podberth
