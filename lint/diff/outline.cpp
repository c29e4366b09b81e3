#include "lint/diff/outline.h"

#include <algorithm>
#include <cctype>
#include <map>
#include "rules/document/parser/parse.h"
#include "rules/model/primitives/pattern.h"
#include "rules/model/primitives/quantity.h"
#include "rules/profiles/embedded.h"

namespace podberth {

namespace {

constexpr std::size_t kNone = std::string_view::npos;

bool isListed(std::string_view list, std::string_view text) {
  static const auto kLists = [] {
    std::map<std::string, std::vector<Pattern>, std::less<>> lists;
    const Value table = parseChunk(Chunk::whole(embeddedFile("placement-lines")));
    for (const Value& one : table.members()) {
      for (const Value& pattern : one.items()) lists[one.key].emplace_back(pattern.text);
    }
    return lists;
  }();
  return std::ranges::any_of(kLists.find(list)->second, [&](const Pattern& one) { return one.matches(text); });
}

std::string without(std::string text, std::string_view characters) {
  std::erase_if(text, [&](char c) { return contains(characters, c); });
  return text;
}

// The end of the quoted text or the template's action that starts at `at`; else `at` itself.
std::size_t endOfUnit(std::string_view line, std::size_t at) {
  const std::string_view rest = line.substr(at);
  std::size_t end = at;
  if (rest.starts_with("{{") || rest.starts_with("${")) {
    end = rest[0] == '{' ? std::min(line.find("}}", at), line.size()) + 1 : line.find('}', at);
  } else if ((rest[0] == '"' || rest[0] == '\'') &&
             (at == 0 || std::isalnum(static_cast<unsigned char>(line[at - 1])) == 0)) {
    for (++end; end < line.size() && line[end] != rest[0];) end += line[end] == '\\' ? 2U : 1U;
  }
  return std::min(end, line.size() - 1);
}

class Outliner {
 public:
  // `byBrackets` if a bracket holds until it is closed, whatever the indentation.
  explicit Outliner(bool byBrackets) : byBrackets_(byBrackets) {}

  Settings read(std::string_view text) {
    for (const std::string_view line : split(text, '\n')) {
      ++number_;
      if (line.starts_with("---") && !byBrackets_) {
        endDocument();
      } else if (const std::size_t indent = line.find_first_not_of(" \t\r-"); indent != kNone) {
        readLine(trim(line.substr(indent)), indent);
      }
    }
    endDocument();
    return std::move(settings_);
  }

 private:
  struct Parent {
    std::size_t indent;
    std::string key;
    bool isBracket;
  };

  void endDocument() {
    for (Setting& setting : std::span(settings_).subspan(documentStart_)) setting.path.insert(0, kind_);
    documentStart_ = settings_.size();
    kind_.clear();
    parents_.clear();
  }

  void readLine(std::string_view line, std::size_t indent) {
    if (line.empty() || line.starts_with('#') || line.starts_with("//") || line.starts_with("{{/*")) return;
    // A template's actions stand at any margin.
    const auto isOver = [&](const Parent& one) { return one.indent >= indent && !(byBrackets_ && one.isBracket); };
    while (!line.starts_with("{{") && !parents_.empty() && isOver(parents_.back())) parents_.pop_back();
    const std::size_t outer = byBrackets_ ? 0 : parents_.size();
    std::size_t start = 0;
    std::size_t separator = kNone;
    for (std::size_t at = 0; at <= line.size(); ++at) {
      const std::string_view rest = line.substr(at);
      const bool endsLine = rest.empty() || rest.starts_with(" #") || rest.starts_with(" //");
      if (const std::size_t end = endsLine ? at : endOfUnit(line, at); end != at) {
        at = end;
      } else if (endsLine || contains(std::string_view(",{[(}])"), rest[0])) {
        const bool opens = !endsLine && contains(std::string_view("{[("), rest[0]);
        readPiece(line.substr(start, at - start), separator == kNone ? kNone : separator - start, opens, indent);
        if (endsLine) break;
        for (bool closes = !opens && rest[0] != ','; closes && parents_.size() > outer; parents_.pop_back())
          closes = !parents_.back().isBracket;
        start = at + 1;
        separator = kNone;
      } else if (separator == kNone && isSeparator(line, at)) {
        separator = at;
      }
    }
  }

  static bool isSeparator(std::string_view line, std::size_t at) {
    const char next = at + 1 < line.size() ? line[at + 1] : ' ';
    if (at == 0) return false;
    if (line[at] == ':') return next == ' ' || line[at - 1] == '"';
    return line[at] == '=' && next != '=' && !contains(std::string_view("=!<>"), line[at - 1]);
  }

  // `key: value`, `key:`, a value alone, or what stands before a bracket.
  void readPiece(std::string_view piece, std::size_t separator, bool opens, std::size_t indent) {
    constexpr std::size_t kLongest = 200;
    constexpr std::size_t kDeepest = 64;
    const auto plain = [](std::string_view text) { return without(std::string(prefix(trim(text), kLongest)), "\"'"); };
    const std::string key = separator != kNone || opens ? plain(piece.substr(0, separator)) : "";
    const std::string value = separator != kNone ? plain(piece.substr(separator + 1)) : plain(opens ? "" : piece);
    const bool holdsMore = value.empty() || value.starts_with('|') || value.starts_with('>') ||
                           value.starts_with("<<") || (value.starts_with('&') && !mentions(value, " "));
    if (opens || (holdsMore && !key.empty())) {
      if (parents_.size() < kDeepest) parents_.push_back({indent, key, opens});
      return;
    }
    if (value.empty()) return;
    if (key == "kind" && parents_.empty()) kind_ = lowercase(value);
    Setting setting{.value = value, .line = number_};
    const auto addStep = [&](const std::string& step) {
      if (step.empty()) return;
      setting.path += "/" + without(lowercase(step), "_-");
      setting.key = step;
    };
    for (const Parent& parent : parents_) addStep(parent.key);
    addStep(key);
    settings_.push_back(std::move(setting));
  }

  bool byBrackets_;
  Settings settings_;
  std::vector<Parent> parents_;
  std::string kind_;
  std::size_t documentStart_ = 0;
  std::uint32_t number_ = 0;
};

}  // namespace

std::set<std::string> Setting::words() const {
  std::string text = without(lowercase(value), "_");
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '-' && c != '/'; }, ' ');
  std::set<std::string> found;
  for (const std::string_view word : split(text, ' ')) {
    // A size may be written as 0.5 and rendered as 500m.
    if (const auto amount = Quantity::parse(word)) found.insert(amount->text());
    if (!word.empty()) found.emplace(word);
  }
  return found;
}

Settings outlineOf(std::string_view text, const std::string& file) {
  return Outliner(isListed("nestedByBrackets", file)).read(text);
}

void dropCommon(Settings& before, Settings& now) {
  // The ends go first, so that of several equal settings the one that changed is left.
  const auto [left, right] = std::ranges::mismatch(before, now);
  before.erase(before.begin(), left);
  now.erase(now.begin(), right);
  while (!before.empty() && !now.empty() && before.back() == now.back()) {
    before.pop_back();
    now.pop_back();
  }
  std::map<std::pair<std::string, std::string>, std::int64_t> surplus;
  for (const Setting& one : before) --surplus[{one.path, one.value}];
  for (const Setting& one : now) ++surplus[{one.path, one.value}];
  const auto keep = [&](Settings& side, std::int64_t sign) {
    std::erase_if(side, [&](const Setting& one) {
      std::int64_t& count = surplus[{one.path, one.value}];
      if (count * sign <= 0) return true;
      count -= sign;
      return false;
    });
  };
  keep(before, -1);
  keep(now, 1);
}

bool mayHoldPlacement(const std::string& file) { return isListed("files", file) || isListed("programs", file); }

bool isSeldomDeployed(const std::string& file) { return isListed("seldomDeployed", file); }

bool isExpression(const Setting& setting) { return isListed("expressions", setting.value); }

bool isOfAPool(const Setting& setting) { return isListed("pools", setting.path); }

bool namesAClass(const Setting& setting) { return isListed("classNames", setting.path); }

bool mayBearOnPlacement(const Setting& setting, const std::string& file) {
  const std::string& path = setting.path;
  if (isListed("never", path) || (isListed("resources", path) && !isListed("clusterResources", path))) return false;
  if (isListed("keys", path) || isListed("values", setting.value)) return true;
  return !isListed("programs", file) && isListed("amounts", path) &&
         (isListed("amountValues", setting.value) || isExpression(setting));
}

}  // namespace podberth
