#include <yaml-cpp/emitter.h>
#include <yaml-cpp/null.h>

#include "rules/document/text.h"
#include "rules/document/write.h"
#include "rules/document/yaml_scalar.h"

namespace podberth {
namespace {

// yaml-cpp would write the string "true" bare, so the choice to quote is made here.
void emitString(YAML::Emitter& out, const std::string& text, Value::Style style = Value::Style::Plain) {
  if (style == Value::Style::BlockScalar) {
    out << YAML::Literal;
  } else if (!isSafePlain(text)) {
    out << YAML::DoubleQuoted;
  }
  out << text;
}

void emitValue(YAML::Emitter& out, const Value& value) {
  if (value.isString()) {
    emitString(out, value.text, value.style);
  } else if (value.isNull()) {
    out << YAML::Null;
  } else if (!value.isCollection()) {
    out << value.text;
  } else {
    if (value.style == Value::Style::Flow || value.children.empty()) out << YAML::Flow;
    out << (value.isMap() ? YAML::BeginMap : YAML::BeginSeq);
    for (const Value& child : value.children) {
      if (value.isMap()) emitString(out, child.key);
      emitValue(out, child);
    }
    out << (value.isMap() ? YAML::EndMap : YAML::EndSeq);
  }
}

}  // namespace

std::string toYaml(const Value& value) {
  YAML::Emitter out;
  emitValue(out, value);
  return std::string(trim({out.c_str(), out.size()})) + "\n";
}

}  // namespace podberth
