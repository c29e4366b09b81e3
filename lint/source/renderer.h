#pragma once

#include "lint/io/paths.h"
#include "lint/source/input.h"
#include "rules/model/object.h"

namespace podberth {

class SourceMap;
struct RenderContext;

// A field of an object that a tool has rendered.
struct RenderedField {
  const Chunk& chunk;
  const Object& object;
  const Value& tree;  // the whole object
  const Path& path;   // exists in `tree`
};

// One use of a tool that turns files into manifests, with its settings: a chart with its values, or an overlay.
class Renderer {
 public:
  virtual ~Renderer() = default;

  // What messages call the thing that it renders, such as "chart".
  virtual std::string_view noun() const = 0;
  // The file at which a fault of the whole is shown, such as Chart.yaml.
  virtual fs::path mainFile(const Input& input) const = 0;
  // All but the input's path and namespace that has a say in the result.
  virtual Value settings() const = 0;
  // Fills in `input.files`. It runs no tool, since most inputs of a repository are not rendered for a small change.
  virtual void listFiles(Input& input, RenderContext& context) = 0;
  // The manifests, less any part that is not here, which goes into `input.gaps`. Throws InputError.
  virtual std::string render(Input& input, RenderContext& context) const = 0;
  // Where people wrote the field, if that can be told.
  virtual std::optional<Location> trace(const Input& input, const RenderedField& field, SourceMap& sources) const = 0;
  // For a finding's details, such as "as rendered from overlays/prod". May be empty.
  virtual std::string description(const Input& input) const = 0;
};

}  // namespace podberth
