#pragma once

#include <optional>
#include <vector>

#include "lint/source/input.h"
#include "rules/document/parser/parse.h"
#include "rules/model/reader/read_object.h"

// Tells Kubernetes objects from whatever else lives in a repository's YAML.
namespace podberth {

// An object within a document, which may be a List.
struct Candidate {
  Field field;
  std::string apiVersion;  // from a typed List
  std::string kind;
};

struct Contents {
  std::vector<Candidate> objects;
  std::vector<InputError> faults;
  bool foreign = false;  // it holds something that is not Kubernetes
};

Contents contentsOf(const Value& document, const Chunk& chunk, const Policy& policy);
// Set if a document that does not parse was never meant as a manifest.
std::optional<SkipReason> reasonToIgnore(const SyntaxError& error, const Chunk& chunk, const Input& input);
// Why an object is not to be judged, if it is not.
std::optional<SkipReason> reasonToSkip(const ObjectTree& tree, const Input& input);
// Empty unless the chunk is a stored Pod in a large JSON List. Those are most of a dump, so they are read by a quicker
// way that gives no positions.
std::optional<Value> readDumpedPod(const Chunk& chunk, const SkipFilter& skip, const Policy& policy);
// Whether a folder on the path is named as those of test data are. One called "test" is more often an environment.
bool isTestData(std::string_view path);

// Leaves out what no rule reads.
SkipFilter unreadParts(const Policy& policy);
// A quick test of the text, with no parsing. False if it cannot be read.
bool seemsToHoldObjects(const std::string& file);

}  // namespace podberth
