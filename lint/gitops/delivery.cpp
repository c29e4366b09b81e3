#include "lint/gitops/delivery.h"

#include <fmt/format.h>
#include "rules/document/parse.h"
#include "rules/document/split.h"

namespace podberth {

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
