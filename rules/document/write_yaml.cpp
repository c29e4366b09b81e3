#include <yaml-cpp/emitter.h>
#include <yaml-cpp/null.h>

#include "rules/document/text.h"
#include "rules/document/write.h"
#include "rules/document/yaml_scalar.h"

namespace podberth {
namespace {

// yaml-cpp would write the string "true" bare, so the choice to quote is made here.
void emitString(YAML::Emitter& out, const std::string& text, Node::Style style = Node::Style::Plain) {
  if (style == Node::Style::BlockScalar) {
    out << YAML::Literal;
  } else if (!isSafePlain(text)) {
    out << YAML::DoubleQuoted;
  }
  out << text;
}

void emitNode(YAML::Emitter& out, const Node& node) {
  if (node.isString()) {
    emitString(out, node.text, node.style);
  } else if (node.isNull()) {
    out << YAML::Null;
  } else if (!node.isCollection()) {
    out << node.text;
  } else {
    if (node.style == Node::Style::Flow || node.children.empty()) out << YAML::Flow;
    out << (node.isMap() ? YAML::BeginMap : YAML::BeginSeq);
    for (const Node& child : node.children) {
      if (node.isMap()) emitString(out, child.key);
      emitNode(out, child);
    }
    out << (node.isMap() ? YAML::EndMap : YAML::EndSeq);
  }
}

}  // namespace

std::string toYaml(const Node& node) {
  YAML::Emitter out;
  emitNode(out, node);
  return std::string(trim({out.c_str(), out.size()})) + "\n";
}

}  // namespace podberth
