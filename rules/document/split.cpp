#include "rules/document/split.h"

#include <algorithm>

#include "rules/document/limits.h"
#include "rules/document/parse.h"
#include "rules/document/text.h"

namespace podberth {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

struct Range {
  std::size_t begin;
  std::size_t end;
};

bool startsWithMarker(std::string_view line, std::string_view marker) {
  return line.starts_with(marker) && trim(line.substr(marker.size(), 1)).empty();
}

bool isBlankOrComment(std::string_view text) {
  text = trim(text);
  return text.empty() || text.starts_with('#');
}

class Splitter {
 public:
  Splitter(const SourcePtr& source, LargeLists lists) : text_(source->text), lists_(lists), last_{.source = source} {}

  std::vector<Chunk> run() {
    std::size_t begin = 0;
    bool inDirectives = false;
    for (std::size_t at = 0; at < text_.size();) {
      const std::string_view line = lineAt(at, text_.size());
      if (line.starts_with("%YAML ") || line.starts_with("%TAG ")) {
        if (!std::exchange(inDirectives, true)) document({std::exchange(begin, at), at});
      } else if (startsWithMarker(line, "---") || startsWithMarker(line, "...")) {
        if (!std::exchange(inDirectives, false)) {
          document({begin, at});
          begin = isBlankOrComment(line.substr(3)) ? at + line.size() : at;
        }
      }
      at += line.size();
    }
    document({begin, text_.size()});
    return std::move(chunks_);
  }

 private:
  std::string_view slice(Range range) const { return text_.substr(range.begin, range.end - range.begin); }

  // Every loop over the text reports its steps here.
  void scanned(std::size_t bytes) {
    sinceRelief_ += bytes;
    if (sinceRelief_ < kStride) return;
    sinceRelief_ = 0;
    last_.source->relieve();
  }

  // With its line end.
  std::string_view lineAt(std::size_t begin, std::size_t limit) {
    std::size_t end = begin;
    while (end < limit) {
      const std::string_view window = slice({end, std::min(limit, end + kStride)});
      const std::size_t found = window.find('\n');
      const std::size_t step = found == kNowhere ? window.size() : found + 1;
      end += step;
      scanned(step);
      if (found != kNowhere) break;
    }
    return slice({begin, end});
  }

  void emit(Range range, const std::shared_ptr<const Value>& list = nullptr) {
    const std::string_view passed = slice({last_.begin, range.begin});
    scanned(passed.size());
    const std::size_t lastBreak = passed.rfind('\n');
    last_.line += static_cast<std::uint32_t>(std::ranges::count(passed, '\n'));
    if (lastBreak != kNowhere) last_.column = 1;
    last_.column += static_cast<std::uint32_t>(codePoints(passed.substr(lastBreak + 1)));
    last_.begin = range.begin;
    last_.end = range.end;
    last_.list = list;
    chunks_.push_back(last_);
  }

  bool shouldSplit(Range range) const {
    return lists_ == LargeLists::SplitIntoItems && range.end - range.begin > limits::kWholeListBytes;
  }

  void document(Range range) {
    if (trim(slice(range)).empty()) return;
    if (!looksLikeJson(slice(range))) {
      if (!shouldSplit(range) || !emitItems(range, yamlItems(range))) emit(range);
      return;
    }
    while (range.begin < range.end) {
      const std::size_t end = jsonValueEnd(skipSpace(range.begin, range.end), range.end);
      const std::size_t next = skipSpace(end, range.end);
      const bool more = next < range.end && (text_[next] == '{' || text_[next] == '[');
      const Range value{range.begin, more ? next : range.end};
      if (!shouldSplit(value) || !emitItems(value, jsonItems(value))) emit(value);
      range.begin = value.end;
    }
  }

  // Emits the items if what surrounds them is a List.
  bool emitItems(Range whole, const std::vector<Range>& items) {
    if (items.empty()) return false;
    const std::string_view head = slice({whole.begin, items.front().begin});
    const std::string_view tail = slice({items.back().end, whole.end});
    if (head.size() + tail.size() > limits::kWholeListBytes) return false;
    try {
      const auto list = std::make_shared<const Value>(parseDocument(std::string(head).append(tail)));
      if (!(*list)["kind"].text.ends_with("List")) return false;
      for (const Range item : items) emit(item, list);
      return true;
    } catch (const SyntaxError&) {
      return false;  // reading it whole reports the fault
    }
  }

  // Each range is a one-item block list.
  std::vector<Range> yamlItems(Range range) {
    std::vector<Range> items;
    bool inItems = false;
    std::size_t dashColumn = kNowhere;
    for (std::size_t at = range.begin; at < range.end;) {
      const std::string_view line = lineAt(at, range.end);
      const std::size_t indent = line.find_first_not_of(' ');
      if (!inItems) {
        inItems = line.starts_with("items:") && isBlankOrComment(line.substr(6));
      } else if (indent <= dashColumn && !isBlankOrComment(line)) {
        if (!startsWithMarker(line.substr(indent), "-")) break;
        dashColumn = indent;
        items.push_back({at, at});
      }
      at += line.size();
      if (!items.empty()) items.back().end = at;
    }
    return items;
  }

  std::size_t skipSpace(std::size_t at, std::size_t limit, std::string_view space = " \t\r\n") const {
    return std::min(text_.substr(0, limit).find_first_not_of(space, at), limit);
  }

  // Where the string, object or array that starts at `at` ends; `limit` if it never does.
  std::size_t jsonValueEnd(std::size_t at, std::size_t limit) {
    std::size_t depth = 0;
    for (; at < limit; ++at) {
      const char c = text_[at];
      if (c == '"') {
        const std::size_t begin = at++;
        while (at < limit && text_[at] != '"') at += text_[at] == '\\' ? 2U : 1U;
        scanned(2 * (at - begin));
      } else if (c == '{' || c == '[') {
        ++depth;
      } else if (c == '}' || c == ']') {
        --depth;
      }
      if (depth == 0) return std::min(at + 1, limit);
    }
    return limit;
  }

  std::vector<Range> jsonItems(Range range) {
    std::size_t at = skipSpace(range.begin, range.end) + 1;
    for (bool found = false; !found && at < range.end;) {
      const std::size_t end = jsonValueEnd(at, range.end);
      found = slice({at, end}) == "\"items\"";
      at = skipSpace(end, range.end, " \t\r\n:");
    }
    std::vector<Range> items;
    if (at == range.end || text_[at] != '[') return items;
    for (at = skipSpace(at + 1, range.end); at < range.end && text_[at] == '{';) {
      items.push_back({at, jsonValueEnd(at, range.end)});
      at = skipSpace(items.back().end, range.end, " \t\r\n,");
    }
    if (at == range.end || text_[at] != ']') items.clear();
    return items;
  }

  static constexpr std::size_t kStride = 16 * limits::kMebibyte;
  std::string_view text_;
  LargeLists lists_;
  Chunk last_;
  std::vector<Chunk> chunks_;
  std::size_t sinceRelief_ = 0;
};

}  // namespace

std::vector<Chunk> splitDocuments(const SourcePtr& source, LargeLists lists) { return Splitter(source, lists).run(); }

}  // namespace podberth
