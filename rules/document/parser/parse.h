#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "rules/document/source.h"
#include "rules/document/value.h"

namespace podberth {

// Its message never quotes the document, which may be a Secret.
class SyntaxError : public std::runtime_error {
 public:
  enum class Cause : std::uint8_t { Malformed, NotJsonData, OverLimit };

  SyntaxError(std::size_t at, const std::string& message, Cause why = Cause::Malformed)
      : std::runtime_error(message), offset(at), cause(why) {}
  static SyntaxError tooDeep(std::size_t at);
  static SyntaxError tooManyValues(std::size_t at);

  InputError in(const Chunk& chunk) const;

  std::size_t offset;
  Cause cause;
};

// Returns whether to skip the map or list under `key`, which is then checked for syntax and left empty. `parent` has
// the members read so far. It is called down to kSkipDepth, and the root's members are at depth 1.
using SkipFilter = std::function<bool(const Value& parent, std::string_view key, int depth)>;
inline constexpr int kSkipDepth = 4;

// One document each; all throw SyntaxError. An empty document is null.
Value parseYaml(std::string_view text, const SkipFilter& skip = {});
Value parseJson(std::string_view text, const SkipFilter& skip = {});
// JSON if it is JSON and YAML otherwise, as kubectl decides.
Value parseDocument(std::string_view text, const SkipFilter& skip = {});
// Throws InputError.
Value parseChunk(const Chunk& chunk);

// Whether the text opens as JSON does, rather than as flow YAML.
bool looksLikeJson(std::string_view text);

}  // namespace podberth
