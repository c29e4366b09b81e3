#include "lint/render/jsonnet/jsonnet_renderer.h"

#include <fmt/format.h>

#include <ranges>

#include "lint/io/files.h"
#include "lint/io/scratch.h"
#include "lint/render/tools.h"
#include "rules/document/parser/parse.h"
#include "rules/document/write.h"

namespace podberth {
namespace {

void writeObjects(Value& value, const std::string& inNamespace, std::string& text) {
  if (value["apiVersion"].text.starts_with("tanka.dev/")) {
    if (Value* data = value.find("data")) writeObjects(*data, value["spec"]["namespace"].text, text);
  } else if (!value["apiVersion"].isString() || !value["kind"].isString() || value["kind"].text == "List") {
    for (Value& child : value.children) writeObjects(child, inNamespace, text);
  } else {
    Value* metadata = value.find("metadata");
    if (metadata != nullptr && metadata->isMap() && !metadata->has("namespace") && !inNamespace.empty() &&
        isNamespaced(value["kind"].text))
      metadata->set("namespace", inNamespace);
    text += "---\n" + toPrettyJson(value) + "\n";
  }
}

}  // namespace

Value JsonnetRenderer::settings() const {
  return Value::list({Value::listOf(program.libraries), Value::listOf(program.options), tankaEnvironment});
}

void JsonnetRenderer::listFiles(Input& input, RenderContext& /*context*/) {
  try {
    std::ranges::move(program.files(input.boundary), std::back_inserter(input.files.settings));
  } catch (const InputError& fault) {
    input.files.settings.push_back(program.file);
    input.gaps.push_back(
        {fmt::format("is not run, since in {}:{} {}", fault.location.file(), fault.location.line, fault.what()),
         fault.help});
  }
}

std::string JsonnetRenderer::render(Input& input, RenderContext& /*context*/) const {
  bool needsMore = false;
  try {
    return renderOnce(program.fingerprint(input.files.settings), [&] {
      const Scratch scratch;
      JsonnetProgram whole = program;
      scratch.write("library/tk", toJson(Value::map({{"env", tankaEnvironment}})));
      whole.libraries.insert(whole.libraries.begin(), (scratch.path() / "library").string());
      auto result = whole.run();
      static const Pattern kNeedsMore(
          "(?is).*(couldn't open import|native|external variable|parameter .* not bound|"
          "missing argument|only functions can be called, got null|unexpected type null, expected function).*");
      needsMore = !result || kNeedsMore.matches(result->errors);
      const std::string output =
          outputOf(std::move(result), "jsonnet", input, "correct it, or list it under `exclude`");
      Value tree = parseChunk(Chunk::whole(makeSource(program.file + " (rendered)", output)));
      std::string text;
      writeObjects(tree, tankaEnvironment["spec"]["namespace"].text, text);
      return text;
    });
  } catch (const InputError& fault) {
    if (!needsMore) throw;
    const bool hasRun = !mentions(fault.what(), "is not on PATH");
    input.gaps.push_back(
        {.reason = fmt::format("needs what is not here ({})", fault.what()),
         .remedy = hasRun ? "run `jb install` first, or render it yourself and pipe that to `podberth lint -`"
                          : "install jsonnet",
         .isFailure = hasRun});
    return {};
  }
}

// Jsonnet keeps no trace of a field. So it is sought as it would be written, in the program's own files first.
std::optional<Location> JsonnetRenderer::trace(const Input& input, const RenderedField& field,
                                               SourceMap& /*sources*/) const {
  const Strings steps = field.path.steps();
  const auto key =
      std::ranges::find_if(steps.rbegin(), steps.rend(), [](const std::string& step) { return !parseInteger(step); });
  for (const std::string& file : input.files.settings) {
    if (key == steps.rend() || !file.ends_with("sonnet") || mentions("/" + file, "/vendor/")) continue;
    const Chunk chunk = Chunk::whole(readFile(file));
    const std::size_t at = chunk.text().find(*key + ":");
    if (at == std::string_view::npos || at != chunk.text().rfind(*key + ":")) continue;
    const Span span{static_cast<std::uint32_t>(at), static_cast<std::uint32_t>(at + key->size())};
    return chunk.locate(span, span);
  }
  return Location::ofFile(program.file);
}

}  // namespace podberth
