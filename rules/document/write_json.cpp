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

  void write(const Node& node, int depth) {
    if (node.isString()) {
      appendJsonString(out, node.text);
    } else if (!node.isCollection()) {
      out += node.isNull() ? std::string_view("null") : node.text;
    } else {
      out += node.isMap() ? '{' : '[';
      for (const Node& child : node.children) {
        if (&child != node.children.data()) out += ',';
        breakLine(depth + 1);
        if (node.isMap()) {
          appendJsonString(out, child.key);
          out += pretty ? ": " : ":";
        }
        write(child, depth + 1);
      }
      if (!node.children.empty()) breakLine(depth);
      out += node.isMap() ? '}' : ']';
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
    } else if (length > 1) {
      out += text.substr(0, length);
    } else if (text[0] == '"' || text[0] == '\\') {
      out += {'\\', text[0]};
    } else {
      out += text[0] == '\n' ? "\\n" : fmt::format("\\u{:04x}", static_cast<int>(text[0]));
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

std::string toJson(const Node& node) {
  JsonWriter writer;
  writer.write(node, 0);
  return std::move(writer.out);
}

std::string toPrettyJson(const Node& node, std::string_view margin, std::string_view indent) {
  JsonWriter writer{.margin = margin, .indent = indent, .pretty = true};
  writer.write(node, 0);
  return std::move(writer.out);
}

std::size_t jsonSize(const Node& node) {
  if (!node.isCollection()) return node.isNull() ? 4 : node.text.size() + (node.isString() ? 2 : 0);
  std::size_t size = node.skippedBytes + (node.children.empty() ? 2U : 1U);
  for (const Node& child : node.children) size += jsonSize(child) + 1 + (node.isMap() ? child.key.size() + 3 : 0);
  return size;
}

}  // namespace podberth
