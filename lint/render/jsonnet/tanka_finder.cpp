#include "lint/render/jsonnet/jsonnet_renderer.h"
#include "lint/render/tools.h"
#include "rules/document/parser/parse.h"

namespace podberth {
namespace {

// The nearest folder that marks a Tanka project, as a path from `folder`.
std::optional<fs::path> tankaRootOf(const fs::path& folder, const Boundary& boundary) {
  for (const char* mark : {"tkrc.yaml", "jsonnetfile.json"}) {
    if (const auto root = findUpwards(folder, mark); root && boundary.holds(*root))
      return tidy(folder / root->lexically_relative(identityOf(folder)));
  }
  return std::nullopt;
}

class TankaFinder final : public Finder {
 public:
  bool enter(const fs::path& folder, const std::string& /*identity*/, Walk& walk) override {
    const Boundary& boundary = walk.setup.boundary;
    const std::string file = tidy(folder / "main.jsonnet");
    const std::string spec = tidy(folder / "spec.json");
    if (!isFile(file) || !boundary.holds(file) || walk.setup.options.input.noRender) return false;
    const auto root = tankaRootOf(folder, boundary);
    const auto renderer = std::make_shared<JsonnetRenderer>();
    Input input = Input::renderedBy(renderer, tidy(folder));
    try {
      // Dashboards are written in jsonnet too.
      const SourcePtr description = boundary.read(isFile(spec) ? spec : file);
      if (!root || (!mentions(description->text, "tanka.dev/") && !mentions(description->text, "environment.new(")))
        return false;
      if (isFile(spec)) {
        renderer->tankaEnvironment = parseChunk(Chunk::whole(description));
        input.files.settings = {spec};
      }
    } catch (const InputError& fault) {
      walk.found.faults.push_back(fault);
      return true;
    }
    renderer->program = {file, {tidy(*root / "vendor"), tidy(folder / "vendor"), tidy(*root / "lib"), tidy(folder)}};
    input.found = true;
    input.boundary = boundary;
    RenderContext context{walk.setup, {walk.found.vendoredCharts, walk.setup.options.input}};
    renderer->listFiles(input, context);
    for (const std::string& used : input.files.settings) imported_.insert(identityOf(used));
    walk.found.inputs.push_back(std::move(input));
    return false;
  }

  // A manifest that is imported is judged only through its environment.
  void finish(Walk& walk) override {
    std::erase_if(walk.found.inputs, [this](const Input& input) {
      return !imported_.empty() && input.found && !input.isRendered() && imported_.contains(identityOf(input.path));
    });
    walk.found.reached.merge(imported_);
  }

 private:
  std::set<std::string> imported_;
};

}  // namespace

std::unique_ptr<Finder> tankaFinder() { return std::make_unique<TankaFinder>(); }

}  // namespace podberth
