#include "lint/gitops/templating.h"

#include "lint/io/complaint.h"
#include "lint/io/scratch.h"
#include "lint/render/tools.h"
#include "rules/document/parser/parse.h"
#include "rules/document/write.h"

namespace podberth {

namespace {

void gatherTemplates(Value& value, std::vector<std::string*>& texts) {
  for (std::string* text : {&value.key, &value.text}) {
    if (mentions(*text, "{{")) texts.push_back(text);
  }
  for (Value& child : value.children) gatherTemplates(child, texts);
}

// A name that is no parameter stays as it is written.
std::string filledByName(std::string_view text, const Value& parameters) {
  std::string result;
  for (std::size_t open = text.find("{{"); open != std::string_view::npos; open = text.find("{{")) {
    const std::size_t close = text.find("}}", open);
    if (close == std::string_view::npos) break;
    const Value* known = parameters.find(trim(text.substr(open + 2, close - open - 2)));
    result.append(text.substr(0, known != nullptr ? open : close + 2)).append(known != nullptr ? known->text : "");
    text.remove_prefix(close + 2);
  }
  return result.append(text);
}

// helm has the same language and nearly the same functions, so a throwaway chart does the work.
Value filledByHelm(const std::vector<std::string*>& texts, const std::vector<Value>& parameters) {
  constexpr std::string_view kTemplate = R"({{- $all := list }}
{{- range $set := .Values.sets }}{{ $one := list }}
{{- range $.Values.texts }}{{ $one = append $one (tpl . (merge (dict "Template" $.Template) $set)) }}{{ end }}
{{- $all = append $all $one }}{{ end }}
filled: {{ toJson $all }}
)";
  constexpr std::string_view kNormalize = "| normalize";
  Value written = Value::list();
  for (const std::string* text : texts) {
    std::string& own = written.append(*text).text;
    for (std::size_t at = own.find(kNormalize); at != std::string::npos; at = own.find(kNormalize, at))
      own.replace(at, kNormalize.size(), R"(| lower | replace "_" "-" | replace "/" "-" | replace " " "-")");
  }
  const std::string values = toJson(Value::map({{"texts", written}, {"sets", Value::listOf(parameters)}}));
  Fingerprint key;
  key.addProgram("helm");
  key.add(values);
  const std::string output = renderOnce(key, [&] {
    const Scratch scratch;
    scratch.write("Chart.yaml", "{apiVersion: v2, name: template, version: 1.0.0}");
    scratch.write("values.yaml", values);
    scratch.write("templates/fill.yaml", kTemplate);
    auto result = runRenderer({"helm", "template", scratch.path().string()});
    if (!result) throw InputError({}, "helm, which runs them, is not on PATH");
    if (result->succeeded) return std::move(result->output);
    const std::string complaint = complaintOf(result->errors, {}, toJson(written));
    throw InputError({}, complaint.substr(complaint.rfind(": ") == std::string::npos ? 0 : complaint.rfind(": ") + 2));
  });
  return parseChunk(Chunk::whole(makeSource("", output)))["filled"];
}

void flatten(const Value& value, const std::string& name, Value& into) {
  if (!value.isCollection()) into.set(name, value.text);
  for (const Value& child : value.children)
    flatten(
        child,
        (name.empty() ? "" : name + ".") + (value.isMap() ? child.key : std::to_string(&child - value.children.data())),
        into);
}

}  // namespace

std::vector<Value> Templating::fill(const Value& tree, const std::vector<Value>& parameters) const {
  std::vector<Value> copies(parameters.size(), tree);
  Value answers;
  for (std::size_t set = 0; set < copies.size(); ++set) {
    std::vector<std::string*> texts;
    gatherTemplates(copies[set], texts);
    if (isGo_ && set == 0 && !texts.empty()) answers = filledByHelm(texts, parameters);
    for (std::size_t i = 0; i < texts.size(); ++i)
      *texts[i] = isGo_ ? valueAt(answers, Path() / set / i).text : filledByName(*texts[i], parameters[set]);
  }
  return copies;
}

Value Templating::shaped(const Value& nested) const {
  if (isGo_) return nested;
  Value flat = Value::map();
  flatten(nested, "", flat);
  return flat;
}

}  // namespace podberth
