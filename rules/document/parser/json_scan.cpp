#include "rules/document/parser/json_scan.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <bit>
#include <cstdint>

#include "rules/document/text.h"

namespace podberth {
namespace {

struct Scan {
  std::size_t depth = 0;
  bool inString = false;
  bool escaped = false;

  // Returns whether the value ends with this character.
  bool step(char c) {
    if (escaped) {
      escaped = false;
    } else if (inString) {
      escaped = c == '\\';
      inString = c != '"';
    } else if (c == '"') {
      inString = true;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if ((c == '}' || c == ']') && depth > 0) {
      --depth;
    }
    return depth == 0 && !inString;
  }
};

constexpr std::size_t kBlock = 64;

#ifdef __SSE2__
// NOLINTBEGIN(portability-simd-intrinsics): other processors go a character at a time.
// One bit for each of 64 characters that equals `wanted` once `fold` has been set in it.
std::uint64_t marksOf(const char* block, char wanted, char fold = 0) {
  std::uint64_t marks = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kBlock; i += sizeof(__m128i)) {
    const __m128i part =
        _mm_or_si128(_mm_loadu_si128(reinterpret_cast<const __m128i*>(block + i)), _mm_set1_epi8(fold));
    marks |= std::uint64_t{static_cast<std::uint16_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(part, _mm_set1_epi8(wanted))))}
             << i;
  }
  return marks;
}
// NOLINTEND(portability-simd-intrinsics)

// Takes a whole block, unless it has an escape or the value may end in it.
bool skipBlock(const char* block, Scan& scan) {
  if (scan.depth == 0 || scan.escaped || marksOf(block, '\\') != 0) return false;
  // Each bit becomes the parity of the quotes up to it.
  std::uint64_t inString = marksOf(block, '"');
  for (unsigned shift = 1; shift < kBlock; shift *= 2) inString ^= inString << shift;
  if (scan.inString) inString = ~inString;
  constexpr char kSquareToCurly = 0x20;
  const std::uint64_t opening = marksOf(block, '{', kSquareToCurly) & ~inString;
  std::size_t depth = scan.depth;
  for (std::uint64_t rest = opening | (marksOf(block, '}', kSquareToCurly) & ~inString); rest != 0; rest &= rest - 1) {
    depth = depth + (2 * ((opening >> std::countr_zero(rest)) & 1U)) - 1;
    if (depth == 0) return false;
  }
  scan = {depth, (inString >> (kBlock - 1)) != 0};
  return true;
}
#else
bool skipBlock(const char* /*block*/, Scan& /*scan*/) { return false; }
#endif

class Outliner {
 public:
  Outliner(std::string_view text, const std::vector<Path>& paths) : text_(text), paths_(paths) {}

  bool failed = false;

  Value read(const Path& path) {
    Value value;
    skipBetween();
    const std::size_t begin = at_;
    const char first = text_[at_];
    if (first == '{' || first == '[') value.kind = first == '{' ? Value::Kind::Map : Value::Kind::List;
    const auto leadsOn = [&](const Path& wanted) { return path != wanted && path.covers(wanted); };
    if (value.isCollection() && std::ranges::any_of(paths_, leadsOn)) {
      children(value, path);
    } else {
      at_ = value.isCollection() || first == '"' ? jsonValueEnd(text_, at_)
                                                 : std::min(text_.find_first_of(",]} \t\r\n", at_), text_.size());
      if (!value.isCollection() && first != 'n')
        value = Value(text_.substr(begin + 1, first == '"' ? at_ - begin - 2 : 0));
    }
    value.span = spanFrom(begin);
    return value;
  }

 private:
  Span spanFrom(std::size_t begin) const {
    return {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(at_)};
  }

  void skipBetween() {
    while (text_[at_] <= ' ' || text_[at_] == ',' || text_[at_] == ':') ++at_;
  }

  void children(Value& parent, const Path& path) {
    for (++at_, skipBetween(); text_[at_] != '}' && text_[at_] != ']'; skipBetween()) {
      if (parent.isList()) {
        parent.children.push_back(read(path / parent.children.size()));
        continue;
      }
      const std::size_t keyBegin = std::exchange(at_, jsonValueEnd(text_, at_));
      const Span keySpan = spanFrom(keyBegin);
      const std::string_view key = text_.substr(keySpan.begin + 1, keySpan.end - keySpan.begin - 2);
      failed = failed || contains(key, '\\');
      Value& member = parent.children.emplace_back(read(path / key));
      member.key = key;
      member.keySpan = keySpan;
    }
    ++at_;
    if (parent.isMap()) parent.dropRepeatedKeys();
  }

  std::string_view text_;
  const std::vector<Path>& paths_;
  std::size_t at_ = 0;
};

}  // namespace

std::size_t jsonValueEnd(std::string_view text, std::size_t at, const std::function<void()>& relieve) {
  constexpr std::size_t kBlocksBetweenReliefs = 1U << 18U;
  Scan scan;
  if (at >= text.size()) return text.size();
  if (scan.step(text[at++])) return at;
  for (std::size_t blocks = 1; at < text.size(); ++blocks) {
    if (blocks % kBlocksBetweenReliefs == 0 && relieve) relieve();
    if (text.size() - at >= kBlock && skipBlock(&text[at], scan)) {
      at += kBlock;
      continue;
    }
    for (const std::size_t end = std::min(text.size(), at + kBlock); at < end;) {
      if (scan.step(text[at++])) return at;
    }
  }
  return text.size();
}

std::optional<Value> outlineJson(std::string_view text, const std::vector<Path>& paths) {
  Outliner outliner(text, paths);
  Value root = outliner.read({});
  return outliner.failed ? std::nullopt : std::optional(std::move(root));
}

}  // namespace podberth
