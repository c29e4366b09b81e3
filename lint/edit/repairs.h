#pragma once

#include <vector>

#include "lint/edit/splice.h"
#include "lint/input/corpus.h"
#include "lint/input/named_paths.h"

namespace podberth {

// One object, mended.
struct Repair {
  const Object* object = nullptr;
  Chunk chunk;
  std::shared_ptr<const Value> document;
  Path path;  // of the object in the document
  Mended mended;

  const Value& original() const { return valueAt(*document, path); }
  Value patch() const;
};

inline constexpr const char* kDoItByHand = "make the change by hand, or use `podberth fix --kustomize DIR`";

std::vector<Repair> planRepairs(const Corpus& corpus, const Setup& setup, const NamedPaths& named);

struct FileEdit {
  SourcePtr source;
  std::vector<Splice> splices;
  std::size_t fixes = 0;

  std::string text() const { return applySplices(source->text, splices); }
};

std::vector<FileEdit> editsFor(const std::vector<Repair>& repairs, std::vector<InputError>& declined);

}  // namespace podberth
