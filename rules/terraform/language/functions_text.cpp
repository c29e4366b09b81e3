#include <fmt/format.h>
#include <re2/re2.h>

#include <cctype>
#include <cmath>
#include <utility>

#include "rules/document/limits.h"
#include "rules/terraform/language/encodings.h"
#include "rules/terraform/language/functions.h"

namespace podberth::terraform {
namespace {

constexpr std::string_view kWhiteSpace = " \t\n\v\f\r";

// For functions that go by Unicode's characters and cases, which podberth knows only for ASCII.
const std::string& ascii(const HclValue& value) {
  const std::string& text = value.asString();
  if (std::ranges::any_of(text, [](char c) { return (c & 0x80) != 0; })) throw NotKnown();
  return text;
}

HclValue textOf(std::string_view text) { return HclValue::string(std::string(text)); }

// `isUpper` is given the character before.
HclValue withCapitals(const HclValue& value, bool (*isUpper)(unsigned char before)) {
  std::string text = ascii(value);
  unsigned char before = ' ';
  for (char& c : text) {
    if (isUpper(before)) c = static_cast<char>(std::toupper(c));
    before = static_cast<unsigned char>(c);
  }
  return textOf(text);
}

HclValue trimmed(std::string_view text, std::string_view cut, bool alsoStart = true) {
  text = text.substr(0, text.find_last_not_of(cut) + 1);
  return textOf(text.substr(alsoStart ? std::min(text.find_first_not_of(cut), text.size()) : 0));
}

HclValue trimAffix(const HclValues& a, bool isPrefix) {
  std::string_view text = a[0].asString();
  const std::string& affix = a[1].asString();
  if (isPrefix && text.starts_with(affix)) text.remove_prefix(affix.size());
  if (!isPrefix && text.ends_with(affix)) text.remove_suffix(affix.size());
  return textOf(text);
}

Strings splitAt(const HclValue& whole, const std::string& separator) {
  const std::string& text = separator.empty() ? ascii(whole) : whole.asString();
  Strings parts;
  for (std::size_t at = 0; separator.empty() ? at < text.size() : at <= text.size();) {
    const std::size_t end = separator.empty() ? at + 1 : std::min(text.find(separator, at), text.size());
    parts.push_back(text.substr(at, end - at));
    if (parts.size() > kMostWeight) throw TooLarge();
    at = end + separator.size();
  }
  return parts;
}

HclValue joinTexts(const HclValues& a) {
  TextBuilder out;
  bool isFirst = true;
  for (const HclValue& list : std::span(a).subspan(1)) {
    for (const HclValue& item : list.asSequence()) {
      out.add(std::exchange(isFirst, false) ? std::string_view() : a[0].asString());
      out.add(item);
    }
  }
  return out.finish();
}

// It keeps the outline of a text that is known in part, and where each line was written.
HclValue indentLines(const HclValues& a) {
  const std::int64_t width = a[0].asInteger();
  require(width >= 0);
  if (std::cmp_greater(width, kMostWeight)) throw TooLarge();
  const std::string& text = a[1].isUnknown() && !a[1].text().empty() ? a[1].text() : a[1].asString();
  TextBuilder out;
  if (a[1].isUnknown()) out.markUnknown();
  for (const std::string_view line : split(text, '\n')) {
    const auto at = static_cast<std::uint32_t>(line.data() - text.data());
    const auto end = at + static_cast<std::uint32_t>(line.size());
    if (at > 0) out.add("\n" + std::string(static_cast<std::size_t>(width), ' '));
    out.add(line, a[1].originOf({line.empty() ? at : end - 1, end}));
  }
  return out.finish();
}

HclValue substring(const HclValues& a) {
  const std::string& text = ascii(a[0]);
  const std::int64_t offset = a[1].asInteger();
  const std::int64_t begin =
      std::clamp<std::int64_t>(offset < 0 ? offset + std::ssize(text) : offset, 0, std::ssize(text));
  const std::int64_t length = a[2].asInteger();
  // Terraform takes a length of 0 for the whole rest, if the offset is negative.
  const bool isRest = length < 0 || (length == 0 && offset < 0);
  return textOf(
      text.substr(static_cast<std::size_t>(begin), isRest ? std::string::npos : static_cast<std::size_t>(length)));
}

class Regex {
 public:
  using Groups = std::vector<re2::StringPiece>;

  explicit Regex(const std::string& pattern) : compiled_(pattern.substr(0, limits::kPatternBytes), RE2::Quiet) {
    if (pattern.size() > limits::kPatternBytes || !compiled_.ok()) throw NotKnown();
  }

  // As in Go, an empty match right after another does not count.
  std::vector<Groups> matchesIn(const std::string& text, std::size_t most = kAnyNumber) const {
    std::vector<Groups> matches;
    Groups groups(static_cast<std::size_t>(compiled_.NumberOfCapturingGroups()) + 1);
    std::size_t previousEnd = std::string::npos;
    for (std::size_t at = 0; at <= text.size() && matches.size() < most;) {
      if (!compiled_.Match(text, at, text.size(), RE2::UNANCHORED, groups.data(), static_cast<int>(groups.size())))
        break;
      const auto end = static_cast<std::size_t>(groups[0].data() - text.data()) + groups[0].size();
      if (!groups[0].empty() || end != previousEnd) matches.push_back(groups);
      // Each search may read the whole rest.
      if (matches.size() * groups.size() * text.size() > 16 * limits::kMebibyte) throw NotKnown();
      previousEnd = end;
      if (end == text.size()) break;
      at = groups[0].empty() ? end + std::max<std::size_t>(utf8Length(std::string_view(text).substr(end)), 1) : end;
    }
    return matches;
  }

  HclValue valueOf(const Groups& groups) const {
    const auto part = [](re2::StringPiece one) {
      return one.data() == nullptr ? HclValue::null({Kind::String}) : textOf({one.data(), one.size()});
    };
    if (groups.size() == 1) return part(groups[0]);
    Members named;
    for (const auto& [name, index] : compiled_.NamedCapturingGroups())
      named[name] = part(groups[static_cast<std::size_t>(index)]);
    require(named.empty() || named.size() == groups.size() - 1);
    HclValues items;
    std::ranges::transform(std::span(groups).subspan(1), std::back_inserter(items), part);
    return named.empty() ? HclValue::sequence(Kind::Tuple, std::move(items)) : HclValue::mapping(Kind::Object, named);
  }

  // Fills in $1, ${1}, $name and $$.
  void expand(const std::string& replacement, const Groups& groups, TextBuilder& out) const {
    static const RE2 kToken(R"((?s)\$\{(\w+)\}|\$(\w+)|\$?(\$)|([^$]+))");
    std::string braced;
    std::string bare;
    std::string dollar;
    std::string plain;
    for (re2::StringPiece rest(replacement); RE2::Consume(&rest, kToken, &braced, &bare, &dollar, &plain);) {
      const std::string name = braced + bare;
      const auto named = compiled_.NamedCapturingGroups().find(name);
      const auto index = static_cast<std::size_t>(
          named != compiled_.NamedCapturingGroups().end() ? named->second : parseInteger(name).value_or(-1));
      out.add(index < groups.size() ? std::string(groups[index]) : dollar + plain, {});
    }
  }

 private:
  RE2 compiled_;
};

HclValue findFirst(const HclValues& a) {
  const Regex regex(a[0].asString());
  const auto matches = regex.matchesIn(a[1].asString(), 1);
  require(!matches.empty());
  return regex.valueOf(matches.front());
}

HclValue findAll(const HclValues& a) {
  const Regex regex(a[0].asString());
  HclValues items;
  for (const Regex::Groups& groups : regex.matchesIn(a[1].asString())) items.push_back(regex.valueOf(groups));
  return HclValue::sequence(Kind::List, std::move(items), {Kind::String});
}

HclValue replace(const HclValues& a) {
  const std::string& text = a[0].asString();
  const std::string& sought = a[1].asString();
  const std::string& replacement = a[2].asString();
  const bool isRegex = sought.size() > 1 && sought.starts_with('/') && sought.ends_with('/');
  const Regex regex(isRegex ? sought.substr(1, sought.size() - 2) : RE2::QuoteMeta(sought));
  TextBuilder out;
  const char* done = text.data();
  for (const Regex::Groups& groups : regex.matchesIn(text)) {
    out.add({done, groups[0].data()});
    if (isRegex) regex.expand(replacement, groups, out);
    if (!isRegex) out.add(replacement);
    done = groups[0].data() + groups[0].size();
  }
  out.add({done, text.data() + text.size()});
  return out.finish();
}

// One verb of format(), without its padding.
std::string formatVerb(char verb, const HclValue& value, std::optional<std::int64_t> precision) {
  constexpr int kUsualDecimals = 6;
  if (precision && verb != 'f' && verb != 's') throw NotKnown();
  switch (verb) {
    case 's': return precision > 0 ? ascii(value).substr(0, static_cast<std::size_t>(*precision)) : value.asString();
    case 'q': return encodeJson(textOf(value.asString())).asString();
    case 't': return value.asBool() ? "true" : "false";
    case 'd': return std::to_string(value.asInteger());
    case 'x': return fmt::format("{:x}", value.asInteger());
    case 'f': {
      const HclValue number = value.asNumber();
      const double x = *number.approximation();
      if (!isShortBinary(x) && (number.asString().ends_with('5') || precision > kUsualDecimals)) throw NotKnown();
      return fmt::format("{:.{}f}", x, precision.value_or(kUsualDecimals));
    }
    case 'v': {
      // Terraform gives these an exponent.
      const double size = std::abs(value.approximation().value_or(0));
      if (size >= 1e6 || (size > 0 && size < 1e-4)) throw NotKnown();
      return value.kind() == Kind::String ? value.text() : encodeJson(value).asString();
    }
    default: throw NotKnown();
  }
}

HclValue formatText(const HclValues& a) {
  static const RE2 kToken(R"((?s)([^%]+)|%(%)|%([-0]?)([1-9]\d{0,2})?(?:\.(\d\d?))?(?:\[([1-9]\d?)\])?([a-z]))");
  TextBuilder out;
  std::size_t next = 1;
  std::size_t highest = 0;
  std::string plain;
  std::string percent;
  std::string flag;
  std::string width;
  std::string precision;
  std::string position;
  std::string verb;
  for (re2::StringPiece rest(a[0].asString()); !rest.empty();) {
    if (!RE2::Consume(&rest, kToken, &plain, &percent, &flag, &width, &precision, &position, &verb)) return {};
    out.add(plain + percent, {});
    if (verb.empty()) continue;
    if (!position.empty()) next = std::stoul(position);
    require(next < a.size());
    highest = std::max(highest, next);
    const HclValue& value = a[next++];
    if (value.isUnknown()) {
      out.add(HclValue().at(value.origin));
      continue;
    }
    const std::string text = formatVerb(verb[0], value, parseInteger(precision));
    if (flag == "0" && text.starts_with('-')) return {};
    const std::size_t wanted =
        width.empty() ? 0 : std::max(std::stoul(width), ascii(textOf(text)).size()) - text.size();
    const std::string padding(wanted, flag == "0" ? '0' : ' ');
    out.add(flag == "-" ? text + padding : padding + text, value.origin);
  }
  require(highest + 1 == a.size());
  return out.finish();
}

HclValue formatList(const HclValues& a) {
  std::optional<std::size_t> count;
  for (const HclValue& one : a) {
    if (one.isUnknown()) return {};
    if (!one.isSequence()) continue;
    require(count.value_or(one.items().size()) == one.items().size());
    count = one.items().size();
  }
  HclValues items;
  std::size_t weight = 0;
  for (std::size_t i = 0; i < count.value_or(1); ++i) {
    HclValues row;
    for (const HclValue& one : a) row.push_back(one.isSequence() && !row.empty() ? one.items()[i] : one);
    addWeight(items.emplace_back(formatText(row)), weight);
  }
  return HclValue::sequence(Kind::List, std::move(items), {Kind::String});
}

HclValue baseName(const HclValues& a) {
  const std::string path = trimmed(a[0].asString(), "/", false).text();
  if (path.empty()) return textOf(a[0].text().empty() ? "." : "/");
  if (kWorkingFolder.starts_with(path + "/")) return {};
  return textOf(path.substr(path.rfind('/') + 1));
}

HclValue dirName(const HclValues& a) {
  const std::string& path = a[0].asString();
  return textOf(joinPath("", path.substr(0, path.rfind('/') + 1)));
}

}  // namespace

const Functions& textFunctions() {
  using A = const HclValues&;
  static const Functions kFunctions{
      {"basename", {1, 1, baseName}},
      {"chomp", {1, 1, [](A a) { return trimmed(a[0].asString(), "\r\n", false); }}},
      {"dirname", {1, 1, dirName}},
      {"endswith", {2, 2, [](A a) { return HclValue::boolean(a[0].asString().ends_with(a[1].asString())); }}},
      {"format", {1, kAnyNumber, formatText}},
      {"formatlist", {1, kAnyNumber, formatList}},
      {"indent", {2, 2, indentLines}},
      {"join", {2, kAnyNumber, joinTexts}},
      {"lower", {1, 1, [](A a) { return textOf(lowercase(ascii(a[0]))); }}},
      {"regex", {2, 2, findFirst}},
      {"regexall", {2, 2, findAll}},
      {"replace", {3, 3, replace}},
      {"split", {2, 2, [](A a) { return HclValue::listOf(splitAt(a[1], a[0].asString())); }}},
      {"startswith", {2, 2, [](A a) { return HclValue::boolean(a[0].asString().starts_with(a[1].asString())); }}},
      {"strcontains", {2, 2, [](A a) { return HclValue::boolean(mentions(a[0].asString(), a[1].asString())); }}},
      {"strrev", {1, 1, [](A a) { return HclValue::string({ascii(a[0]).rbegin(), a[0].text().rend()}); }}},
      {"substr", {3, 3, substring}},
      {"title",
       {1, 1,
        [](A a) { return withCapitals(a[0], [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }); }}},
      {"trim", {2, 2, [](A a) { return trimmed(a[0].asString(), ascii(a[1])); }}},
      {"trimprefix", {2, 2, [](A a) { return trimAffix(a, true); }}},
      {"trimspace", {1, 1, [](A a) { return trimmed(a[0].asString(), kWhiteSpace); }}},
      {"trimsuffix", {2, 2, [](A a) { return trimAffix(a, false); }}},
      {"upper", {1, 1, [](A a) { return withCapitals(a[0], [](unsigned char /*before*/) { return true; }); }}},
  };
  return kFunctions;
}

}  // namespace podberth::terraform
