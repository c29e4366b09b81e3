#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "lint/input/discover.h"
#include "lint/setup.h"
#include "rules/engine/mend.h"

namespace podberth {

// Everything that was read. Objects keep no tree; `Object::origin` leads back to their text.
struct Corpus {
  struct Document {
    Chunk chunk;
    std::size_t input;
  };
  struct Origin {
    std::size_t document;
    Path path;
  };

  std::vector<Input> inputs;
  std::vector<Document> documents;
  std::vector<std::unique_ptr<Object>> objects;
  std::vector<Origin> origins;
  Findings findings;  // of the rules that read text, and unreadable-input
  Skipped skipped;
  bool partial = false;  // only some of a context is reported on

  const Document& documentOf(const Object& object) const { return documents[origins[object.origin].document]; }
  const Input& inputOf(const Object& object) const { return inputs[documentOf(object).input]; }
  static ReadContext readContextOf(const Object& object) {
    return {object.apiVersion, object.kind, object.inNamespace};
  }
};

// With `premend`, objects are read as those fixes will leave them. An input that has a source is not read again.
Corpus readCorpus(Discovery discovery, const Setup& setup, const std::optional<MendOptions>& premend = std::nullopt);
Corpus readCorpus(const Setup& setup, const std::optional<MendOptions>& premend = std::nullopt);

}  // namespace podberth
