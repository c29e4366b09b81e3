#include "lint/render/helmfile/go_template.h"

#include <cctype>

#include "rules/document/write.h"
#include "rules/model/primitives/pattern.h"

namespace podberth {
namespace {

// Go's keywords and functions, then Sprig's and helmfile's. `tpl` is not here, since it could call any other.
constexpr std::string_view kPureFunctions =
    " if else end range with define block template break continue nil true false and or not eq ne lt le gt ge len index"
    " slice print printf println html js urlquery add add1 addf append atoi b64dec b64enc base camelcase cat ceil"
    " coalesce compact concat contains deepCopy deepEqual default dict dig dir div divf empty ext fail first float64"
    " floor fromJson fromYaml get getOrNil has hasKey hasPrefix hasSuffix include indent initial int int64 join"
    " kebabcase keys kindIs kindOf last list lower max maxf merge mergeOverwrite min minf mod mul mulf nindent nospace"
    " omit pick pluck prepend quote regexFind regexFindAll regexMatch regexReplaceAll regexReplaceAllLiteral regexSplit"
    " repeat replace required rest reverse round semver semverCompare seq set setValueAtPath sha1sum sha256sum "
    "snakecase"
    " sortAlpha split splitList splitn sprigGet squote sub subf substr ternary title toJson toPrettyJson toRawJson"
    " toString toStrings toYaml trim trimAll trimPrefix trimSuffix trunc tuple typeIs typeOf uniq unset until untilStep"
    " upper values without ";

struct TemplateAction {
  std::string_view text;  // with its braces
  StringViews names;      // of its functions and keywords
};

bool isNamePart(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0; }

// It must agree with Go's lexer on what is a string or a comment, wherever that accepts the template.
std::vector<TemplateAction> actionsIn(std::string_view text) {
  std::vector<TemplateAction> actions;
  for (std::size_t at = text.find("{{"); at != std::string_view::npos; at = text.find("{{", at)) {
    TemplateAction& action = actions.emplace_back();
    const std::size_t begin = at;
    for (at += 2; at < text.size() && !text.substr(at).starts_with("}}");) {
      const std::size_t start = at;
      const char first = text[at++];
      if (text.substr(start).starts_with("/*")) {
        at = std::min(text.find("*/", start + 2), text.size()) + 2;
      } else if (first == '"' || first == '\'' || first == '`') {
        while (at < text.size() && text[at] != first) at += text[at] == '\\' && first != '`' ? 2U : 1U;
        ++at;
      } else if (isNamePart(first) || first == '.' || first == '$') {
        while (at < text.size() && isNamePart(text[at])) ++at;
        if (isNamePart(first) && (first < '0' || first > '9')) action.names.push_back(text.substr(start, at - start));
      }
    }
    at = std::min(at + 2, text.size());
    action.text = text.substr(begin, at - begin);
  }
  return actions;
}

std::size_t offsetIn(std::string_view text, std::string_view part) {
  return static_cast<std::size_t>(part.data() - text.data());
}

// Whether what it computes is only written out, so that a placeholder in it is still one afterwards.
bool onlyPrints(const TemplateAction& action) {
  static const StringViews kKeeping{"quote", "squote", "default", "required", "trim", "toString", "printf", "b64enc"};
  static const Pattern kAssignment(R"((?s)\{\{-?\s*\$\w*\s*:?=.*)");
  const auto mayChangeIt = [](std::string_view name) { return !contains(kKeeping, name); };
  return std::ranges::count_if(action.names, mayChangeIt) == 1 && !kAssignment.matches(action.text);
}

// The text between the quotes that `rest` starts with.
std::optional<std::string_view> plainStringAt(std::string_view rest) {
  const std::size_t open = rest.find_first_not_of(' ');
  if (open == std::string_view::npos || rest[open] != '"') return std::nullopt;
  const std::size_t close = rest.find_first_of("\"\\\n", open + 1);
  if (close == std::string_view::npos || rest[close] != '"') return std::nullopt;
  return rest.substr(open + 1, close - open - 1);
}

// `or VALUE` takes any further arguments, and gives VALUE.
std::string giving(std::string_view value) { return value.empty() ? R"(and "")" : "or " + inQuotes(value); }

}  // namespace

PureTemplate purified(std::string_view text, const TemplateFileReader& read) {
  constexpr std::string_view kTemplateFile = "tpl (readFile";
  PureTemplate pure;
  std::size_t copied = 0;
  for (const TemplateAction& action : actionsIn(text)) {
    for (const std::string_view name : action.names) {
      const std::size_t at = offsetIn(text, name);
      if (at < copied || mentions(kPureFunctions, " " + std::string(name) + " ")) continue;
      pure.text += text.substr(copied, at - copied);
      copied = at + name.size();
      const bool isTemplateFile = text.substr(at).starts_with(kTemplateFile);
      const auto file = isTemplateFile || name == "readFile"
                            ? plainStringAt(text.substr(isTemplateFile ? at + kTemplateFile.size() : copied))
                            : std::nullopt;
      const auto content = file ? read(std::string(*file)) : std::nullopt;
      const std::size_t after = file ? offsetIn(text, *file) + file->size() + 1 : 0;
      if (content && !isTemplateFile) {
        pure.text += giving(*content);
      } else if (content && text.substr(after).starts_with(')')) {
        const PureTemplate inner = purified(*content, [](const std::string& /*name*/) { return std::nullopt; });
        pure.text += "tpl " + inQuotes(inner.text) + " ";
        if (!inner.unknown.empty()) pure.unknown = inner.unknown;
        copied = after + 1;
      } else {
        // A variable that may be unset is taken to be so.
        const bool isUnset = name == "env" && action.names.size() > 1 && action.names[1] != "quote";
        pure.text += giving(isUnset ? "" : kUnknownValue);
        if (!onlyPrints(action)) pure.unknown = name;
      }
    }
  }
  pure.text += text.substr(copied);
  return pure;
}

std::vector<Strings> valuesNamedIn(std::string_view text) {
  constexpr std::string_view kValues = "Values.";
  std::vector<Strings> paths;
  for (std::size_t at = text.find(kValues); at != std::string_view::npos; at = text.find(kValues, at)) {
    const std::size_t start = at += kValues.size();
    while (at < text.size() && (isNamePart(text[at]) || text[at] == '.')) ++at;
    const StringViews keys = split(text.substr(start, at - start), '.');
    paths.emplace_back(keys.begin(), keys.end());
  }
  return paths;
}

std::string withoutActions(std::string_view text) {
  std::string plain(text);
  const auto blank = [&](std::size_t begin, std::size_t end) {
    for (char& c : std::span(plain).subspan(begin, end - begin)) c = c == '\n' ? c : ' ';
  };
  std::size_t lineEnd = 0;
  for (const TemplateAction& action : actionsIn(text)) {
    const std::size_t at = offsetIn(text, action.text);
    blank(std::max(at, std::min(lineEnd, at + action.text.size())), at + action.text.size());
    if (at < lineEnd) continue;
    const std::size_t lineStart = text.rfind('\n', at) + 1;
    lineEnd = std::min(text.find('\n', at), text.size());
    const std::string_view before = std::string_view(plain).substr(lineStart, at - lineStart);
    const std::size_t indent = before.find_first_not_of(" -");
    std::size_t value = std::min(before.size(), indent);
    if (const std::size_t colon = before.find(": "); colon != std::string_view::npos) value = colon + 2;
    const bool isComment = trim(before).starts_with('#') || mentions(before, " #");
    const bool hasValue = !isComment && !trim(before).empty();
    blank(hasValue ? lineStart + value : at, lineEnd);
    if (hasValue) plain.replace(lineStart + value, 2, "$X");
  }
  return plain;
}

}  // namespace podberth
