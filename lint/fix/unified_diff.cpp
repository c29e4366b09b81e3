#include "lint/fix/unified_diff.h"

#include <fmt/format.h>

#include "rules/document/text.h"
#include "rules/document/write.h"

namespace podberth {
namespace {

// Each with its line end.
StringViews linesOf(std::string_view text) {
  StringViews lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

// Old lines from `first` up to `last` become `added`.
struct LineChange {
  std::size_t first;
  std::size_t last;
  Strings added;
};

class Differ {
 public:
  explicit Differ(std::string_view text) : text_(text), lines_(linesOf(text)) {}

  std::size_t lineOf(std::size_t offset) const {
    const auto after =
        std::ranges::upper_bound(lines_, offset, {}, [this](std::string_view line) { return offsetOf(line); });
    return static_cast<std::size_t>(after - lines_.begin()) - 1;
  }

  std::vector<LineChange> changesOf(std::span<const Splice> splices) const {
    std::vector<LineChange> changes;
    for (auto splice = splices.begin(); splice != splices.end();) {
      LineChange change{lineOf(splice->begin), lineOf(splice->end) + 1};
      const std::size_t base = offsetOf(lines_[change.first]);
      std::vector<Splice> local;
      for (; splice != splices.end() && lineOf(splice->begin) < change.last; ++splice) {
        local.push_back({splice->begin - base, splice->end - base, splice->text});
        change.last = lineOf(splice->end) + 1;
      }
      const std::string_view lastLine = lines_[change.last - 1];
      const std::string result = applySplices(text_.substr(base, offsetOf(lastLine) + lastLine.size() - base), local);
      StringViews now = linesOf(result);
      for (; change.first < change.last && !now.empty() && now.front() == lines_[change.first]; ++change.first)
        now.erase(now.begin());
      for (; change.first < change.last && !now.empty() && now.back() == lines_[change.last - 1]; --change.last)
        now.pop_back();
      change.added.assign(now.begin(), now.end());
      if (change.first < change.last || !now.empty()) changes.push_back(std::move(change));
    }
    return changes;
  }

  std::string hunks(const std::vector<LineChange>& changes, std::size_t context) const {
    std::string out;
    std::size_t added = 0;
    std::size_t removed = 0;
    for (auto change = changes.begin(); change != changes.end();) {
      const std::size_t first = change->first - std::min(change->first, context);
      const std::size_t newFirst = first + added - removed;
      std::string body;
      std::size_t at = first;
      for (; change != changes.end() && change->first <= at + (2 * context); ++change) {
        for (; at < change->last; ++at) addLine(body, at < change->first ? ' ' : '-', lines_[at]);
        for (const std::string& line : change->added) addLine(body, '+', line);
        added += change->added.size();
        removed += change->last - change->first;
      }
      for (const std::size_t end = std::min(at + context, lines_.size()); at < end; ++at)
        addLine(body, ' ', lines_[at]);
      out += fmt::format("@@ -{} +{} @@\n{}", range(first, at - first),
                         range(newFirst, at + added - removed - newFirst), body);
    }
    return out;
  }

 private:
  std::size_t offsetOf(std::string_view line) const { return static_cast<std::size_t>(line.data() - text_.data()); }
  static std::string range(std::size_t first, std::size_t count) {
    return fmt::format("{},{}", count == 0 ? first : first + 1, count);
  }

  static void addLine(std::string& body, char sign, std::string_view line) {
    body.append(1, sign).append(line);
    if (!line.ends_with('\n')) body += "\n\\ No newline at end of file\n";
  }

  std::string_view text_;
  StringViews lines_;
};

std::string headerName(const char* side, const std::string& path) {
  const std::string name = side + path.substr(path.starts_with('/') ? 1 : 0);
  if (printable(name) != name || mentions(name, "\"")) return inQuotes(name);
  return mentions(name, " ") ? name + "\t" : name;
}

}  // namespace

std::optional<std::string> unifiedDiff(const std::string& path, std::string_view text, std::span<const Splice> splices,
                                       std::span<const Splice> hidden) {
  const Differ differ(text);
  const std::vector<LineChange> changes = differ.changesOf(splices);
  std::size_t context = 3;
  for (const Splice& range : hidden) {
    const std::size_t first = differ.lineOf(range.begin);
    const std::size_t last = differ.lineOf(std::max(range.end, range.begin + 1) - 1) + 1;
    for (const LineChange& change : changes) {
      if (change.last > first && change.first < last) return std::nullopt;
      context = std::min(context, change.last <= first ? first - change.last : change.first - last);
    }
  }
  return fmt::format("--- {}\n+++ {}\n{}", headerName("a/", path), headerName("b/", path),
                     differ.hunks(changes, context));
}

}  // namespace podberth
