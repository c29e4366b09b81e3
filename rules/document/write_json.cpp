#include <fmt/format.h>

#include "rules/document/text.h"
#include "rules/document/write.h"

namespace podberth {
namespace {

struct JsonWriter {
  std::string_view margin;
  std::string_view indent;
  bool pretty = false;
  std::string out;

  void breakLine(int depth) {
    if (!pretty) return;
    out.append("\n").append(margin);
    for (int i = 0; i < depth; ++i) out += indent;
  }

  void write(const Value& value, int depth) {
    if (value.isString()) {
      appendJsonString(out, value.text);
    } else if (!value.isCollection()) {
      out += value.isNull() ? std::string_view("null") : value.text;
    } else {
      out += value.isMap() ? '{' : '[';
      for (const Value& child : value.children) {
        if (&child != value.children.data()) out += ',';
        breakLine(depth + 1);
        if (value.isMap()) {
          appendJsonString(out, child.key);
          out += pretty ? ": " : ":";
        }
        write(child, depth + 1);
      }
      if (!value.children.empty()) breakLine(depth);
      out += value.isMap() ? '}' : ']';
    }
  }
};

}  // namespace

void appendJsonString(std::string& out, std::string_view text) {
  const auto ordinary = [](unsigned char c) { return c >= 0x20 && c < 0x7F && c != '"' && c != '\\'; };
  out += '"';
  while (true) {
    const auto run = static_cast<std::size_t>(std::ranges::find_if_not(text, ordinary) - text.begin());
    out += text.substr(0, run);
    text.remove_prefix(run);
    if (text.empty()) break;
    const std::size_t length = utf8Length(text);
    if (length == 0) {
      out += "\\ufffd";
    } else if (length > 1 && !isControl(text.substr(0, length))) {
      out += text.substr(0, length);
    } else if (text[0] == '"' || text[0] == '\\') {
      out += {'\\', text[0]};
    } else {
      out += text[0] == '\n'
                 ? "\\n"
                 : fmt::format("\\u{:04x}", static_cast<std::uint32_t>(codePointOf(text.substr(0, length))));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  out += '"';
}

std::string inQuotes(std::string_view text) {
  std::string out;
  appendJsonString(out, text);
  return out;
}

std::string toJson(const Value& value) {
  JsonWriter writer;
  writer.write(value, 0);
  return std::move(writer.out);
}

std::string toPrettyJson(const Value& value, std::string_view margin, std::string_view indent) {
  JsonWriter writer{.margin = margin, .indent = indent, .pretty = true};
  writer.write(value, 0);
  return std::move(writer.out);
}

std::size_t jsonSize(const Value& value) {
  if (!value.isCollection()) return value.isNull() ? 4 : value.text.size() + (value.isString() ? 2 : 0);
  std::size_t size = value.skippedBytes + (value.children.empty() ? 2U : 1U);
  for (const Value& child : value.children) size += jsonSize(child) + 1 + (value.isMap() ? child.key.size() + 3 : 0);
  return size;
}

}  // namespace podberth
