#include "rules/document/parser/split.h"

#include <algorithm>

#include "rules/document/limits.h"
#include "rules/document/parser/json_scan.h"
#include "rules/document/parser/parse.h"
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
    // A dump is one List, and is worth going through only once.
    if (const Range all{0, text_.size()}; shouldSplit(all) && looksLikeJson(text_) && emitJsonItems(all))
      return std::move(chunks_);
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

  void emit(Range range) {
    const std::string_view passed = slice({last_.begin, range.begin});
    scanned(passed.size());
    const std::size_t lastBreak = passed.rfind('\n');
    last_.line += static_cast<std::uint32_t>(countLines(passed));
    if (lastBreak != kNowhere) last_.column = 1;
    last_.column += static_cast<std::uint32_t>(codePoints(passed.substr(lastBreak + 1)));
    last_.begin = range.begin;
    last_.end = range.end;
    chunks_.push_back(last_);
  }

  bool shouldSplit(Range range) const {
    return lists_ == LargeLists::SplitIntoItems && range.end - range.begin > limits::kWholeListBytes;
  }

  void document(Range range) {
    if (trim(slice(range)).empty()) return;
    if (!looksLikeJson(slice(range))) {
      if (!shouldSplit(range) || !emitYamlItems(range)) emit(range);
      return;
    }
    while (range.begin < range.end) {
      const std::size_t end = jsonValueEnd(skipSpace(range.begin, range.end), range.end);
      scanned(end - range.begin);
      const std::size_t next = skipSpace(end, range.end);
      const bool more = next < range.end && (text_[next] == '{' || text_[next] == '[');
      const Range value{range.begin, more ? next : range.end};
      if (!shouldSplit(value) || !emitJsonItems(value)) emit(value);
      range.begin = value.end;
    }
  }

  // Keeps the chunks emitted since `before` if they are whole and what surrounds them is a List, and else takes them
  // back.
  bool keepAsItems(Range whole, bool complete, const Chunk& before, std::size_t first) {
    if (complete && chunks_.size() > first) {
      const std::string_view head = slice({whole.begin, chunks_[first].begin});
      const std::string_view tail = slice({chunks_.back().end, whole.end});
      if (const auto list = listAround(head, tail)) {
        for (std::size_t i = first; i < chunks_.size(); ++i) chunks_[i].list = list;
        return true;
      }
    }
    chunks_.resize(first);
    last_ = before;
    return false;
  }

  static std::shared_ptr<const Value> listAround(std::string_view head, std::string_view tail) {
    if (head.size() + tail.size() > limits::kWholeListBytes) return nullptr;
    try {
      auto list = std::make_shared<const Value>(parseDocument(std::string(head).append(tail)));
      return (*list)["kind"].text.ends_with("List") ? list : nullptr;
    } catch (const SyntaxError&) {
      return nullptr;  // reading it whole reports the fault
    }
  }

  bool emitYamlItems(Range range) {
    const Chunk before = last_;
    const std::size_t first = chunks_.size();
    for (const Range item : yamlItems(range)) emit(item);
    return keepAsItems(range, true, before, first);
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

  std::size_t jsonValueEnd(std::size_t at, std::size_t limit) const {
    return podberth::jsonValueEnd(text_.substr(0, limit), at, last_.source->relieve);
  }

  bool emitJsonItems(Range range) {
    std::size_t at = skipSpace(range.begin, range.end) + 1;
    for (bool found = false; !found && at < range.end;) {
      if (at - range.begin > limits::kWholeListBytes) return false;
      const std::size_t end = jsonValueEnd(at, range.end);
      found = slice({at, end}) == "\"items\"";
      at = skipSpace(end, range.end, " \t\r\n:");
    }
    if (at >= range.end || text_[at] != '[') return false;
    const Chunk before = last_;
    const std::size_t first = chunks_.size();
    for (at = skipSpace(at + 1, range.end); at < range.end && text_[at] == '{';) {
      emit({at, jsonValueEnd(at, range.end)});
      at = skipSpace(last_.end, range.end, " \t\r\n,");
    }
    return keepAsItems(range, at < range.end && text_[at] == ']', before, first);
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
