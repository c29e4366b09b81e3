#include "rules/terraform/language/encodings.h"

#include <fmt/format.h>

#include <cctype>

#include "rules/document/parser/parse.h"
#include "rules/document/parser/split.h"
#include "rules/document/write.h"

namespace podberth::terraform {
namespace {

// As Go writes it.
std::string goJsonString(std::string_view text) {
  constexpr std::string_view kSpecial = "\"\\\b\f\n\r\t";
  constexpr std::string_view kLetters = "\"\\bfnrt";
  std::string made = "\"";
  for (const char c : text) {
    if (const std::size_t special = kSpecial.find(c); special != std::string_view::npos) {
      made += {'\\', kLetters[special]};
    } else if (static_cast<unsigned char>(c) < ' ' || c == '<' || c == '>' || c == '&') {
      made += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      made += c;
    }
  }
  return made + '"';
}

void addScalar(const HclValue& value, std::string (*quote)(std::string_view), TextBuilder& out) {
  if (value.isUnknown()) {
    out.markUnknown();
    out.add(quote(kUnknownText), value.origin);
  } else if (value.kind() == Kind::String) {
    out.add(quote(value.text()), value.origin);
  } else {
    out.add(value.isNull() ? "null" : value.text(), value.origin);
  }
}

void addJson(const HclValue& value, TextBuilder& out) {
  if (!value.isCollection()) {
    addScalar(value, goJsonString, out);
    return;
  }
  out.add(value.isMapping() ? "{" : "[", value.origin);
  for (std::size_t i = 0; i < value.items().size(); ++i) {
    if (i > 0) out.add(",");
    if (value.isMapping()) out.add(goJsonString(value.keys()[i]) + ":", value.items()[i].origin);
    addJson(value.items()[i], out);
  }
  out.add(value.isMapping() ? "}" : "]");
}

// Terraform folds long lines, and writes text of several lines as a block. The meaning is the same without that.
void noteYamlSpelling(std::string_view text, std::size_t indentation, TextBuilder& out) {
  constexpr std::size_t kLongLine = 60;
  const auto isPrintable = [](char c) { return c >= ' ' && c <= '~'; };
  const bool isLong = indentation + text.size() > kLongLine && (mentions(text, " ") || text.size() > 2 * kLongLine);
  if (isLong || !std::ranges::all_of(text, isPrintable)) out.markUnknown();
}

// Starts where the line has got to, and ends its last line.
void addYaml(const HclValue& value, std::size_t indentation, TextBuilder& out) {
  if (value.items().empty()) {
    noteYamlSpelling(value.text(), out.column(), out);
    if (value.isCollection()) out.add(value.isMapping() ? "{}" : "[]", value.origin);
    if (!value.isCollection()) addScalar(value, inQuotes, out);
    out.add("\n");
  }
  for (std::size_t i = 0; i < value.items().size(); ++i) {
    const HclValue& item = value.items()[i];
    if (i > 0) out.add(std::string(indentation, ' '));
    const std::size_t deeper = value.isMapping() && item.isSequence() ? indentation : indentation + 2;
    if (value.isMapping()) {
      noteYamlSpelling(value.keys()[i], indentation, out);
      out.add(inQuotes(value.keys()[i]), item.origin);
      out.add(item.items().empty() ? ": " : ":\n" + std::string(deeper, ' '));
    } else {
      out.add("- ", item.origin);
    }
    addYaml(item, deeper, out);
  }
}

using ScalarTest = std::function<bool(const Value&)>;

HclValue convertDocument(const Value& value, const std::function<Span(const Value&)>& originOf,
                         const ScalarTest& isUnknown) {
  HclValue made;
  if (value.isCollection()) {
    Members members;
    HclValues items;
    for (const Value& item : value.items()) items.push_back(convertDocument(item, originOf, isUnknown));
    for (const Value& member : value.members()) {
      if (isUnknown(Value(member.key))) return made.at(originOf(value));
      members[member.key] = convertDocument(member, originOf, isUnknown);
    }
    made = value.isMap() ? HclValue::mapping(Kind::Object, members) : HclValue::sequence(Kind::Tuple, std::move(items));
  } else if (isUnknown(value)) {
    TextBuilder outline;
    outline.markUnknown();
    if (mentions(value.text, kUnknownText)) outline.add(value.text);
    made = outline.finish();
  } else if (value.kind == Value::Kind::Number) {
    made = HclValue::parseNumber(value.text).value_or(HclValue());
  } else if (value.kind == Value::Kind::Bool) {
    made = HclValue::boolean(value.isTrue());
  } else {
    made = value.isNull() ? HclValue::null() : HclValue::string(value.text);
  }
  made.origin = originOf(value);
  return made;
}

// `document` was parsed from `text`, starting at `offset`.
HclValue decoded(const Value& document, const HclValue& text, std::size_t offset, const ScalarTest& isDoubtful) {
  const auto originOf = [&](const Value& part) {
    const auto find = [&](Span span, std::uint32_t skipped) {
      const auto start = static_cast<std::uint32_t>(offset);
      return text.originOf({start + span.begin + skipped, start + std::max(span.end, span.begin + skipped)});
    };
    const Span whole = find(pointedSpan(part), 0);
    if (part.isCollection() || part.text.empty()) return whole;
    // An interpolated value was written elsewhere than its key.
    const Span own = find(part.span, part.style == Value::Style::Plain ? 0 : 1);
    return own.begin >= whole.begin && own.begin < whole.end ? whole : own;
  };
  return convertDocument(document, originOf, [&](const Value& scalar) {
    return (text.isUnknown() && mentions(scalar.text, kUnknownText)) || (isDoubtful && isDoubtful(scalar));
  });
}

const std::string& textOrOutline(const HclValue& text) {
  return text.isUnknown() && !text.text().empty() ? text.text() : text.asString();
}

}  // namespace

HclValue encodeJson(const HclValue& value) {
  TextBuilder out;
  addJson(value, out);
  return out.finish();
}

HclValue encodeYaml(const HclValue& value) {
  TextBuilder out;
  addYaml(value, 0, out);
  if (!value.isCollection() && value.kind() != Kind::String) out.add("...\n");
  return out.finish();
}

HclValue decodeJson(const HclValue& text) {
  try {
    return decoded(parseJson(textOrOutline(text)), text, 0, {});
  } catch (const SyntaxError& error) {
    require(text.isUnknown() || error.cause != SyntaxError::Cause::Malformed);
    throw NotKnown();
  }
}

HclValue decodeYaml(const HclValue& text) {
  const std::string& written = textOrOutline(text);
  // Terraform reads 010, 1_000 and dates in its own way.
  const auto isDoubtful = [&](const Value& scalar) {
    const std::string_view raw =
        std::string_view(written).substr(scalar.span.begin, scalar.span.end - scalar.span.begin);
    if (scalar.kind == Value::Kind::Number) return mentions(raw, "_") || (raw != scalar.text && !mentions(raw, "."));
    return scalar.style == Value::Style::Plain && raw.size() >= 8 && parseInteger(raw.substr(0, 4)) && raw[4] == '-';
  };
  try {
    if (trim(written).empty()) throw NotKnown();
    return decoded(parseYaml(written), text, 0, isDoubtful);
  } catch (const SyntaxError&) {
    throw NotKnown();
  }
}

HclValues decodeManifests(const HclValue& text) {
  HclValues documents;
  std::size_t weight = 0;
  try {
    const auto source = std::make_shared<const Source>(Source{.text = textOrOutline(text)});
    for (const Chunk& chunk : splitDocuments(source)) {
      const Value document = parseChunk(chunk);
      if (!document.isNull()) addWeight(documents.emplace_back(decoded(document, text, chunk.begin, {})), weight);
    }
  } catch (const std::exception&) {
    documents.push_back(HclValue().at(text.origin));
  }
  return documents;
}

HclValue fromDocument(const Value& value, const std::function<Span(const Value&)>& originOf) {
  return convertDocument(value, originOf, [](const Value& scalar) { return scalar.text.starts_with("ENC[AES"); });
}

Value toDocument(const HclValue& value) {
  Value made;
  switch (value.kind()) {
    case Kind::Unknown: made = Value::unknown(); break;
    case Kind::Null: break;
    case Kind::Bool: made = value.asBool(); break;
    case Kind::Number: made = Value::number(*value.approximation()); break;
    case Kind::String: made = value.text(); break;
    default: made = value.isMapping() ? Value::map() : Value::list();
  }
  made.span = value.origin;
  for (std::size_t i = 0; i < value.items().size(); ++i) {
    Value& child = made.children.emplace_back(toDocument(value.items()[i]));
    if (value.isMapping()) child.key = value.keys()[i];
    if (child.span.end == 0) moveTo(child, made.span);
  }
  if (made.isMap()) std::ranges::stable_sort(made.children, {}, [](const Value& child) { return child.span.begin; });
  return made;
}

Span pointedSpan(const Value& value) {
  const bool hasKey = value.keySpan.end > value.keySpan.begin;
  if (value.isCollection()) return hasKey ? value.keySpan : Span{value.span.begin, value.span.begin + 1};
  return hasKey && value.keySpan.begin < value.span.begin ? Span{value.keySpan.begin, value.span.end} : value.span;
}

Value parseJsonFile(const FileSet& files, const FileSet::File& file) {
  try {
    return parseJson(file.source->text);
  } catch (const SyntaxError& error) {
    const auto at = file.base + static_cast<std::uint32_t>(std::min(error.offset, file.source->text.size()));
    throw files.error({at, at}, error.what());
  }
}

}  // namespace podberth::terraform
