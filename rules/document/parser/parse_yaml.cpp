#include <fmt/format.h>

#include <map>
#include <set>

#include "rules/document/encoding.h"
#include "rules/document/limits.h"
#include "rules/document/parser/parse.h"
#include "rules/document/parser/yaml_events.h"
#include "rules/document/text.h"
#include "rules/document/yaml_scalar.h"

namespace podberth {
namespace {

using Cause = SyntaxError::Cause;

// Thrown when a skipped collection holds an anchor or a tag, and so must be read after all.
struct CannotSkip : std::exception {};

// Thrown when a block scalar runs to the end of a text that has no last line break. kubectl adds one.
struct NeedsLineBreak : std::exception {};

Value::Style styleOf(yaml_scalar_style_t style) {
  switch (style) {
    case YAML_SINGLE_QUOTED_SCALAR_STYLE: return Value::Style::SingleQuoted;
    case YAML_DOUBLE_QUOTED_SCALAR_STYLE: return Value::Style::DoubleQuoted;
    case YAML_LITERAL_SCALAR_STYLE:
    case YAML_FOLDED_SCALAR_STYLE: return Value::Style::BlockScalar;
    default: return Value::Style::Plain;
  }
}

Value resolveTagged(std::string_view tag, std::string_view text, std::size_t at) {
  constexpr std::string_view kStandard = "tag:yaml.org,2002:";
  const std::string_view type = tag.starts_with(kStandard) ? tag.substr(kStandard.size()) : "";
  std::optional<Value> value;
  if (type == "binary") {
    if (auto bytes = fromBase64(text)) value = Value(std::move(*bytes));
  } else if (type == "int" || type == "float" || type == "bool" || type == "null") {
    Value::Kind wanted = type == "bool" ? Value::Kind::Bool : Value::Kind::Number;
    if (type == "null") wanted = Value::Kind::Null;
    value = resolvePlain(text);
    if (value && value->kind != wanted) value.reset();
  } else {
    value = Value(text);
  }
  if (!value) throw SyntaxError(at, fmt::format("the value does not fit its !!{} tag", type));
  return std::move(*value);
}

class YamlReader {
 public:
  YamlReader(std::string_view text, const SkipFilter& skip) : text_(text), events_(text), skip_(skip) {}

  Value document() {
    events_.advance();
    events_.advance();
    if (events_.type() == YAML_STREAM_END_EVENT) return {};
    events_.advance();
    Value root = value(0);
    events_.advance();
    events_.advance();
    if (events_.type() != YAML_STREAM_END_EVENT) {
      throw SyntaxError(events_.span().begin, "a second document starts here, after a line end that is not LF or CRLF");
    }
    if (!referenced_.empty()) markReferenced(root);
    return root;
  }

 private:
  Value value(int depth) {
    const Span span = events_.span();
    if (depth > limits::kDepth) throw SyntaxError::tooDeep(span.begin);
    if (++values_ > limits::kValues) throw SyntaxError::tooManyValues(span.begin);
    if (events_.type() == YAML_ALIAS_EVENT) return alias(span, depth);
    const std::string anchor(events_.anchor());
    if (!anchor.empty()) anchors_.erase(anchor);
    Value entry = events_.type() == YAML_SCALAR_EVENT ? scalar(span) : collection(span, depth);
    if (!anchor.empty()) {
      charge(entry, depth, span.begin);
      anchors_[anchor] = entry;
    }
    return entry;
  }

  Value scalar(Span span) {
    const auto& event = events_.current().data.scalar;
    const std::string_view text = events_.scalar();
    std::optional<Value> resolved;
    if (event.tag != nullptr) {
      resolved = resolveTagged(reinterpret_cast<const char*>(event.tag), text, span.begin);
    } else if (event.style == YAML_PLAIN_SCALAR_STYLE) {
      resolved = resolvePlain(text);
    }
    Value value = resolved ? std::move(*resolved) : Value(text);
    if (value.kind == Value::Kind::Number && value.text.empty()) {
      throw SyntaxError(span.begin, "infinity and NaN cannot be sent as JSON; quote the value", Cause::NotJsonData);
    }
    value.style = styleOf(event.style);
    value.span = span;
    if (value.style != Value::Style::BlockScalar) return value;
    if (text_.find_first_not_of(' ', span.end) == std::string_view::npos && !text_.ends_with('\n'))
      throw NeedsLineBreak();
    value.span.end = blockScalarEnd(span);
    return value;
  }

  // libyaml's mark lies past the blank lines that follow. They belong to the value only under `|+`.
  std::uint32_t blockScalarEnd(Span span) const {
    const std::string_view written = text_.substr(0, span.end);
    const bool keepsBlanks = events_.scalar().ends_with("\n\n") || events_.scalar() == "\n";
    std::size_t end = written.find_last_not_of(" \t\r\n") + 1;
    if (keepsBlanks) end = std::max(end, written.rfind('\n', written.size()) + 1) - (written.ends_with("\r\n") ? 2 : 1);
    return static_cast<std::uint32_t>(std::max<std::size_t>(end, span.begin));
  }

  Value open(Span span) const {
    const yaml_event_t& event = events_.current();
    const bool isMap = event.type == YAML_MAPPING_START_EVENT;
    const bool flow = isMap ? event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
                            : event.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
    Value value = isMap ? Value::map() : Value::list();
    value.style = flow ? Value::Style::Flow : Value::Style::Block;
    value.span = span;
    return value;
  }

  bool atClose() const { return events_.type() == YAML_MAPPING_END_EVENT || events_.type() == YAML_SEQUENCE_END_EVENT; }

  Value collection(Span span, int depth) {
    Value entry = open(span);
    for (events_.advance(); !atClose(); events_.advance()) {
      // A block's own end mark lies past trailing comments, so its last child says where it ends.
      entry.span.end =
          entry.isMap() ? member(entry, depth + 1) : entry.children.emplace_back(value(depth + 1)).span.end;
    }
    const Span close = events_.span();
    if (entry.style == Value::Style::Flow && close.end > close.begin) entry.span.end = close.end;
    if (depth == 0) requireOneObject(entry);
    if (entry.isMap()) entry.dropRepeatedKeys();
    return entry;
  }

  // The last of a repeated key wins, so two objects with no `---` between them would be read as the second alone.
  static void requireOneObject(const Value& root) {
    const auto again = [&](std::string_view key) -> const Value* {
      const Value* first = root.find(key);
      const auto isRepeat = [&](const Value& one) { return one.key == key && &one != first && !one.merged; };
      const auto repeat = std::ranges::find_if(root.children, isRepeat);
      return first != nullptr && !first->merged && repeat != root.children.end() ? &*repeat : nullptr;
    };
    if (const Value* kind = again("kind"); kind != nullptr && again("metadata") != nullptr)
      throw SyntaxError(kind->keySpan.begin,
                        "this is a second object with no --- before it, so kubectl drops the first");
  }

  // Returns where the member ends.
  std::uint32_t member(Value& map, int depth) {
    Value key = value(depth);
    if (key.isCollection() || key.isNull()) {
      throw SyntaxError(key.span.begin, fmt::format("a key is {}, but JSON keys are text", kindName(key)),
                        Cause::NotJsonData);
    }
    events_.advance();
    const bool merges = key.text == "<<" && key.style == Value::Style::Plain;
    const bool skips = skip_ && !merges && depth <= kSkipDepth && events_.type() != YAML_SCALAR_EVENT &&
                       events_.type() != YAML_ALIAS_EVENT && skip_(map, key.text, depth);
    Value child = skips ? skipped(depth) : value(depth);
    const std::uint32_t end = std::max(child.span.end, key.span.end);
    if (merges) {
      merge(map, child);
    } else {
      child.key = std::move(key.text);
      child.keySpan = key.span;
      map.children.push_back(std::move(child));
    }
    return end;
  }

  // In `<<: [*a, *b]` the first wins, and of repeated keys the last does, so they are added backwards.
  static void merge(Value& map, Value& from) {
    const std::span<Value> sources = from.isList() ? std::span(from.children) : std::span(&from, 1);
    for (std::size_t i = sources.size(); i-- > 0;) {
      if (!sources[i].isMap()) throw SyntaxError(from.span.begin, "a merge key needs a map or a list of maps");
      for (Value& member : sources[i].children) {
        member.shared = member.merged = true;
        map.children.push_back(std::move(member));
      }
    }
  }

  Value alias(Span span, int depth) {
    const auto anchored = anchors_.find(events_.anchor());
    if (anchored == anchors_.end()) {
      throw SyntaxError(span.begin, "this alias names no anchor that is complete earlier in its document");
    }
    charge(anchored->second, depth, span.begin);
    referenced_.emplace(anchored->second.span.begin, anchored->second.span.end);
    Value copy = anchored->second;
    copy.shared = true;
    copy.span = span;
    return copy;
  }

  // Counts a copy against the limits before it is made.
  void charge(const Value& value, int depth, std::size_t at) {
    if (depth > limits::kDepth) throw SyntaxError::tooDeep(at);
    aliasedBytes_ += value.key.size() + value.text.size();
    if (++aliasedValues_ > limits::kAliasedValues || aliasedBytes_ > limits::kAliasedBytes) {
      throw SyntaxError(at,
                        fmt::format("aliases expand past the limit of {} values or {} MiB", limits::kAliasedValues,
                                    limits::kAliasedBytes / limits::kMebibyte),
                        Cause::OverLimit);
    }
    for (const Value& child : value.children) charge(child, depth + 1, at);
  }

  void markReferenced(Value& value) const {
    if (referenced_.contains({value.span.begin, value.span.end})) value.shared = true;
    for (Value& child : value.children) markReferenced(child);
  }

  Value skipped(int depth) {
    Value value = open(events_.span());
    for (int level = 0;; events_.advance()) {
      // A map that opens with a map is how an unrendered `{{ x }}` parses; the full reader reports it.
      const bool opensMap = events_.type() == YAML_MAPPING_START_EVENT;
      const bool tagged = events_.type() == YAML_SCALAR_EVENT && events_.current().data.scalar.tag != nullptr;
      if (tagged || !events_.anchor().empty() || (opensMap && text_.substr(events_.span().begin).starts_with("{{"))) {
        throw CannotSkip();
      }
      if (events_.type() == YAML_SCALAR_EVENT) {
        value.skippedBytes += static_cast<std::uint32_t>(events_.scalar().size()) + 3;
        value.span.end = events_.span().end;
      } else if (!atClose()) {
        value.skippedBytes += 2;
        if (depth + ++level > limits::kDepth + 1) throw SyntaxError::tooDeep(events_.span().begin);
      } else if (--level == 0) {
        return value;
      }
    }
  }

  std::string_view text_;
  YamlEvents events_;
  const SkipFilter& skip_;
  std::map<std::string, Value, std::less<>> anchors_;
  std::set<std::pair<std::uint32_t, std::uint32_t>> referenced_;
  std::size_t values_ = 0;
  std::size_t aliasedValues_ = 0;
  std::size_t aliasedBytes_ = 0;
};

}  // namespace

Value parseYaml(std::string_view text, const SkipFilter& skip) {
  try {
    return YamlReader(text, skip).document();
  } catch (const CannotSkip&) {
    return parseYaml(text);
  } catch (const NeedsLineBreak&) {
    return parseYaml(std::string(text) + "\n", skip);
  }
}

}  // namespace podberth
