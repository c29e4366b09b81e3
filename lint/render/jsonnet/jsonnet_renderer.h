#pragma once

#include "lint/discovery/finder.h"
#include "lint/source/jsonnet.h"
#include "lint/source/renderer.h"

namespace podberth {

// Gives the Kubernetes objects that lie at any depth in a program's result.
class JsonnetRenderer final : public Renderer {
 public:
  std::string_view noun() const override { return "jsonnet"; }
  fs::path mainFile(const Input& /*input*/) const override { return program.file; }
  Value settings() const override;
  void listFiles(Input& input, RenderContext& context) override;
  std::string render(Input& input, RenderContext& context) const override;
  std::optional<Location> trace(const Input& input, const RenderedField& field, SourceMap& sources) const override;
  std::string description(const Input& /*input*/) const override { return "as rendered from " + program.file; }

  JsonnetProgram program;
  Value tankaEnvironment;  // its spec.json, which `import 'tk'` gives
};

// Adds an input for each Tanka environment.
std::unique_ptr<Finder> tankaFinder();

}  // namespace podberth
