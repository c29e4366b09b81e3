#include "rules/terraform/language/value.h"

#include <charconv>
#include <cmath>

#include "rules/document/limits.h"

namespace podberth::terraform {

struct HclValue::Contents {
  std::string text;
  HclValues items;
  Strings keys;
  Type type;  // of a null, or of the elements of an empty collection
  std::vector<TextBuilder::Piece> pieces;
  Lookup lookup;
};

HclValue::HclValue(Kind kind, Contents contents) : kind_(kind) {
  weight_ += (contents.text.size() / kBytesPerWeight) + contents.pieces.size();
  for (const std::string& key : contents.keys) weight_ += key.size() / kBytesPerWeight;
  for (const HclValue& item : contents.items) {
    weight_ += item.weight_;
    height_ = std::max(height_, item.height_ + 1);
  }
  // A type can be as large as the value that it came from.
  const auto weigh = [this](const Type& type, int depth, const auto& self) -> void {
    height_ = std::max(height_, depth);
    weight_ += type.parts.size();
    for (const Type& part : type.parts) self(part, depth + 1, self);
  };
  weigh(contents.type, 0, weigh);
  if (weight_ > kMostWeight || height_ > limits::kDepth) throw TooLarge();
  contents_ = std::make_shared<const Contents>(std::move(contents));
}

HclValue HclValue::null(Type type) { return {Kind::Null, {.type = std::move(type)}}; }

HclValue HclValue::boolean(bool value) {
  static const HclValue kTrue(Kind::Bool, {"true"});
  static const HclValue kFalse(Kind::Bool, {"false"});
  return value ? kTrue : kFalse;
}

HclValue HclValue::number(double value, bool isExact) {
  HclValue made;
  // Terraform has a negative zero, which it prints as such.
  const bool isPlain = value == 0 ? !std::signbit(value) : std::abs(value) >= 1e-6 && std::abs(value) < 1e15;
  if (isExact && isPlain) made = {Kind::Number, {Value::number(value).text}};
  if (std::isfinite(value)) made.number_ = value;
  return made;
}

std::optional<HclValue> HclValue::parseNumber(std::string_view text) {
  constexpr std::size_t kExactDigits = 15;
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (text.empty() || end != text.data() + text.size() || std::isnan(value)) return std::nullopt;
  return error == std::errc() ? number(value, text.size() <= kExactDigits) : HclValue();
}

HclValue HclValue::string(std::string text) { return {Kind::String, {std::move(text)}}; }

HclValue HclValue::verbatim(std::string text, Span origin) {
  return HclValue(Kind::String, {.text = std::move(text), .pieces = {{0, origin, true}}}).at(origin);
}

HclValue HclValue::sequence(Kind kind, HclValues items, Type element) {
  if (!items.empty()) element = {};
  return {kind, {.items = std::move(items), .type = std::move(element)}};
}

HclValue HclValue::mapping(Kind kind, const Members& members, Type element) {
  Contents contents{.type = members.empty() ? std::move(element) : Type()};
  for (const auto& [key, value] : members) {
    contents.keys.push_back(key);
    contents.items.push_back(value);
  }
  return {kind, std::move(contents)};
}

HclValue HclValue::listOf(const Strings& texts, Kind kind) {
  if (texts.size() > kMostWeight) throw TooLarge();
  HclValues items;
  for (const std::string& text : texts) items.push_back(string(text));
  return sequence(kind, std::move(items), {Kind::String});
}

HclValue HclValue::lazy(Lookup lookup) { return {Kind::Unknown, {.lookup = std::move(lookup)}}; }

const HclValue::Contents& HclValue::contents() const {
  static const Contents kNone;
  return contents_ ? *contents_ : kNone;
}

const std::string& HclValue::text() const { return contents().text; }
const HclValues& HclValue::items() const { return contents().items; }
const Strings& HclValue::keys() const { return contents().keys; }
const HclValue::Lookup& HclValue::lookup() const { return contents().lookup; }

Type HclValue::type() const {
  if (isNull()) return contents().type;
  Type made{number_ ? Kind::Number : kind_};
  if (kind_ == Kind::Tuple || kind_ == Kind::Object) {
    made.keys = keys();
    for (const HclValue& item : items()) made.parts.push_back(item.type());
  } else if (isCollection()) {
    const auto known = std::ranges::find_if_not(items(), &HclValue::isUnknown);
    made.parts.push_back(known == items().end() ? contents().type : known->type());
  }
  return made;
}

const HclValue* HclValue::find(std::string_view key) const {
  const auto found = std::lower_bound(keys().begin(), keys().end(), key);
  return found != keys().end() && *found == key ? &items()[static_cast<std::size_t>(found - keys().begin())] : nullptr;
}

Span HclValue::originOf(Span inText) const {
  const auto& pieces = contents().pieces;
  const auto after = std::ranges::upper_bound(pieces, std::size_t{inText.begin}, {}, &TextBuilder::Piece::at);
  if (after == pieces.begin() || std::prev(after)->origin.end == 0) return origin;
  const TextBuilder::Piece& piece = *std::prev(after);
  const auto moved = [&](std::uint32_t offset) {
    return std::min(piece.origin.begin + offset - static_cast<std::uint32_t>(piece.at), piece.origin.end);
  };
  return piece.isVerbatim ? Span{moved(inText.begin), moved(inText.end)} : piece.origin;
}

const std::string& HclValue::asString() const {
  if (isUnknown()) throw NotKnown();
  require(!isNull() && !isCollection());
  return text();
}

bool HclValue::asBool() const {
  const std::string& word = asString();
  require(kind_ != Kind::Number && (word == "true" || word == "false" || word == "1" || word == "0"));
  return word == "true" || word == "1";
}

HclValue HclValue::asNumber() const {
  if (number_) return *this;
  auto parsed = parseNumber(asString());
  require(parsed.has_value());
  if (!parsed->number_) throw NotKnown();
  parsed->inherit(*this);
  return parsed->at(origin);
}

std::int64_t HclValue::asInteger() const {
  const auto whole = parseInteger(asNumber().asString());
  require(whole.has_value());
  return *whole;
}

const HclValues& HclValue::asSequence() const {
  if (isUnknown()) throw NotKnown();
  require(isSequence());
  return items();
}

Members HclValue::asMembers() const {
  if (isUnknown()) throw NotKnown();
  require(isMapping());
  Members members;
  for (std::size_t i = 0; i < keys().size(); ++i) members.emplace_hint(members.end(), keys()[i], items()[i]);
  return members;
}

HclValue HclValue::at(Span where) const {
  HclValue moved = *this;
  moved.origin = where;
  return moved;
}

void HclValue::inherit(const HclValue& operand) {
  if (instance == nullptr) instance = operand.instance;
  if (fromDefault == nullptr) fromDefault = operand.fromDefault;
}

void TextBuilder::add(std::string_view text) {
  if (((text_.size() + text.size()) / kBytesPerWeight) + pieces_.size() > kMostWeight) throw TooLarge();
  text_ += text;
}

void TextBuilder::add(std::string_view text, Span origin) {
  pieces_.push_back({text_.size(), origin});
  add(text);
}

void TextBuilder::add(const HclValue& value) {
  if (value.isUnknown()) markUnknown();
  const std::size_t start = text_.size();
  const std::string_view outline = value.text().empty() ? kUnknownText : value.text();
  add(value.isUnknown() ? outline : value.asString(), value.origin);
  for (const Piece& piece : value.contents().pieces) pieces_.emplace_back(piece).at += start;
}

HclValue TextBuilder::finish() {
  return {isKnown_ ? Kind::String : Kind::Unknown, {.text = std::move(text_), .pieces = std::move(pieces_)}};
}

bool isShortBinary(double number) {
  constexpr int kFractionBits = 8;
  const double scaled = std::ldexp(number, kFractionBits);
  return number == std::floor(number) || (scaled == std::floor(scaled) && std::abs(number) < 1e6);
}

}  // namespace podberth::terraform
