#pragma once

#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "rules/document/text.h"
#include "rules/document/value.h"

namespace podberth::terraform {

struct Block;
class HclValue;
class Instance;

// Terraform would refuse the expression. `try` and `can` catch this.
struct Invalid : std::exception {};
// The result rests on something unknown.
struct NotKnown : std::exception {};
// A value would be larger or deeper than the limit.
struct TooLarge : std::exception {};

enum class Kind : std::uint8_t { Unknown, Null, Bool, Number, String, Tuple, List, Set, Object, Map };

struct Type {
  Kind kind = Kind::Unknown;                 // which here means any
  std::vector<Type> parts;                   // one for a list, set or map
  Strings keys;                              // of an object, sorted
  std::shared_ptr<const HclValue> fallback;  // set on an optional attribute

  bool operator==(const Type& other) const { return kind == other.kind && keys == other.keys && parts == other.parts; }
};

// Stands for each unknown part of a text. isPlaceholder() knows it.
inline constexpr std::string_view kUnknownText = "$UNKNOWN";

using HclValues = std::vector<HclValue>;
using Members = std::map<std::string, HclValue>;

// A Terraform value and where it was written. Any part of it may be unknown. Copies share their contents.
class HclValue {
 public:
  using Lookup = std::function<HclValue(const std::string& name)>;

  HclValue() = default;  // unknown
  static HclValue null(Type type = {});
  static HclValue boolean(bool value);
  // Terraform computes with 512 bits. What a double cannot hold exactly is unknown, but keeps its approximation.
  static HclValue number(double value, bool isExact = true);
  static std::optional<HclValue> parseNumber(std::string_view text);
  static HclValue string(std::string text);
  // Text that stands at `origin` byte for byte.
  static HclValue verbatim(std::string text, Span origin);
  // `element` gives an empty list, set or map its type. A set's items must be sorted and distinct.
  static HclValue sequence(Kind kind, HclValues items, Type element = {});
  static HclValue mapping(Kind kind, const Members& members, Type element = {});
  static HclValue listOf(const Strings& texts, Kind kind = Kind::List);
  // Unknown as a whole. Each attribute is worked out when it is asked for.
  static HclValue lazy(Lookup lookup);

  Kind kind() const { return kind_; }
  bool isUnknown() const { return kind_ == Kind::Unknown; }
  bool isNull() const { return kind_ == Kind::Null; }
  bool isSequence() const { return kind_ == Kind::Tuple || kind_ == Kind::List || kind_ == Kind::Set; }
  bool isMapping() const { return kind_ == Kind::Object || kind_ == Kind::Map; }
  bool isCollection() const { return isSequence() || isMapping(); }
  // Its number of parts, with long text counting as several.
  std::size_t weight() const { return weight_; }
  Type type() const;

  // A string, number or boolean as text. An unknown text may have an outline, with kUnknownText in its gaps.
  const std::string& text() const;
  const HclValues& items() const;
  const Strings& keys() const;  // sorted, one for each item of an object or map
  const HclValue* find(std::string_view key) const;
  const Lookup& lookup() const;
  const std::optional<double>& approximation() const { return number_; }
  // Where that stretch of its text was written.
  Span originOf(Span inText) const;

  // These convert as Terraform does, and throw Invalid or NotKnown.
  const std::string& asString() const;
  bool asBool() const;
  HclValue asNumber() const;  // which may be an approximation
  std::int64_t asInteger() const;
  const HclValues& asSequence() const;
  Members asMembers() const;

  HclValue at(Span where) const;
  // For a result that was computed from `operand`.
  void inherit(const HclValue& operand);

  Span origin;
  Instance* instance = nullptr;        // the resource or module call whose attribute it is
  const Block* fromDefault = nullptr;  // the root variable on whose default it rests

 private:
  friend class TextBuilder;
  struct Contents;
  HclValue(Kind kind, Contents contents);
  const Contents& contents() const;

  Kind kind_ = Kind::Unknown;
  int height_ = 0;
  std::size_t weight_ = 1;
  std::optional<double> number_;
  std::shared_ptr<const Contents> contents_;
};

// Joins text, and remembers where each piece was written.
class TextBuilder {
 public:
  struct Piece {
    std::size_t at = 0;
    Span origin;
    bool isVerbatim = false;
  };

  void add(std::string_view text);
  void add(std::string_view text, Span origin);
  // Throws Invalid for a null or a collection.
  void add(const HclValue& value);
  // The text is only an outline of the real one.
  void markUnknown() { isKnown_ = false; }
  std::size_t column() const { return text_.size() - (text_.rfind('\n') + 1); }
  HclValue finish();

 private:
  std::string text_;
  std::vector<Piece> pieces_;
  bool isKnown_ = true;
};

inline constexpr std::size_t kMostWeight = 500'000;
inline constexpr std::size_t kBytesPerWeight = 32;

inline void require(bool isValid) {
  if (!isValid) throw Invalid();
}

// For the parts of a collection while it is built.
inline void addWeight(const HclValue& part, std::size_t& total) {
  total += part.weight();
  if (total > kMostWeight) throw TooLarge();
}

// Whether a double holds it with bits to spare, so that sums and products of such numbers are exact.
bool isShortBinary(double number);

}  // namespace podberth::terraform
