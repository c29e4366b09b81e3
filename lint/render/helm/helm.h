#pragma once

#include "lint/render/chart_store.h"
#include "lint/render/finder.h"
#include "lint/source/renderer.h"

namespace podberth {

// Helm values that are written in an object.
struct InlineValues {
  Value tree;
  ManifestPtr holder;
  Path path;
};

class HelmRenderer final : public Renderer {
 public:
  std::string_view noun() const override { return "chart"; }
  fs::path mainFile(const Input& input) const override { return fs::path(input.path) / "Chart.yaml"; }
  Value settings() const override;
  void listFiles(Input& input, RenderContext& context) override;
  std::string render(Input& input, RenderContext& context) const override;
  std::optional<Location> trace(const Input& input, const RenderedField& field, SourceMap& sources) const override;
  std::string description(const Input& /*input*/) const override {
    return valuesFiles.empty() ? "" : "as rendered with " + join(valuesFiles);
  }

  // What listFiles does once it is known where the chart is.
  void listLocalFiles(Input& input) const;
  // The chart's own values.yaml if it is here, then `valuesFiles`.
  Strings allValuesFiles(const Input& input) const;
  // Those and the inline values, as one tree.
  Value mergedValues(const Input& input) const;
  // Where a value is set, by the layer that wins.
  std::optional<Location> locateValue(const Input& input, const Path& path, SourceMap& sources) const;

  std::string release;
  std::string kubeVersion;
  Strings options;  // for helm template, such as --set=a=b
  Strings valuesFiles;
  std::vector<InlineValues> values;  // over the values files, the last winning
  std::vector<Value> postRenderers;  // each a kustomization with no resources
  std::optional<RemoteChart> remote;
  bool replacesOwnValues = false;  // the values files stand in for its values.yaml
};

std::unique_ptr<Finder> chartFinder();

}  // namespace podberth
