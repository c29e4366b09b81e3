#include "lint/load/terraform.h"

#include <fmt/format.h>

#include "lint/io/files.h"
#include "lint/source/renderer.h"
#include "rules/document/write.h"
#include "rules/importers/terraform/workloads.h"

namespace podberth {
namespace {

class TerraformRenderer final : public Renderer {
 public:
  // It evaluates the root at once, since only that tells which files it reads.
  TerraformRenderer(TerraformSource source, const Boundary& boundary) : source_(std::move(source)) {
    const auto read = [&](const std::string& path) {
      if (boundary.holds(path)) files_.push_back(path);
      SourcePtr file = boundary.read(path);
      mayHaveObjects_ = mayHaveObjects_ || mayDeclareObjects(file->text);
      return file;
    };
    const auto list = [&](const std::string& folder) { return boundary.list(folder); };
    try {
      found_ = terraformObjects(source_, read, list);
    } catch (const InputError& fault) {
      fault_ = fault;
    }
  }

  std::string_view noun() const override { return "Terraform root"; }
  fs::path mainFile(const Input& input) const override { return files_.empty() ? input.path : files_.front(); }
  Value settings() const override {
    const terraform::Root& root = source_.root;
    return Value::list({source_.cluster, Value::listOf(root.varFiles), root.vars, root.workspace});
  }
  void listFiles(Input& input, RenderContext& /*context*/) override { input.files.settings = files_; }
  std::string render(Input& /*input*/, RenderContext& /*context*/) const override { return text(); }
  // Each object has one line.
  std::optional<Location> trace(const Input& /*input*/, const RenderedField& field,
                                SourceMap& /*sources*/) const override {
    const Value& object = found_->objects.at(field.chunk.line - 1);
    return found_->locator.locate(field.path.isRoot() ? object : *nearestField(object, field.path));
  }
  std::string description(const Input& /*input*/) const override {
    return source_.root.varFiles.empty() ? "" : "as evaluated with " + join(source_.root.varFiles);
  }

  std::string text() const {
    if (fault_) throw InputError(*fault_);
    std::string lines;
    for (const Value& object : found_->objects) lines += toJson(object) + "\n";
    return lines;
  }
  const std::optional<TerraformObjects>& found() const { return found_; }
  const Strings& files() const { return files_; }
  // A fault in Terraform that has nothing to do with Kubernetes is not ours to report.
  bool isOfUse() const { return found_ ? !found_->objects.empty() : mayHaveObjects_; }

 private:
  TerraformSource source_;
  Strings files_;
  std::optional<TerraformObjects> found_;
  std::optional<InputError> fault_;
  bool mayHaveObjects_ = false;
};

class TerraformFinder final : public Finder {
 public:
  bool wants(const std::string& name) const override { return isTerraformFile(name) || isTemplate(name); }

  bool take(const std::string& path, Walk& /*walk*/) override {
    if (isTerraformFile(path)) sources_.push_back(path);
    if (isTemplate(path)) templates_.push_back(path);
    return isTerraformFile(path) || isTemplate(path);
  }

  void finish(Walk& walk) override {
    std::ranges::copy(walk.found.terraformFiles, std::back_inserter(sources_));
    std::map<std::string, std::shared_ptr<TerraformRenderer>> roots;
    std::set<std::string> called;
    for (const std::string& file : sources_) {
      const std::string folder = tidy(fs::path(file).parent_path());
      if (roots.contains(folder)) continue;
      const auto& root = roots[folder] =
          std::make_shared<TerraformRenderer>(sourceFor(folder, walk.setup), walk.setup.boundary);
      if (root->found())
        std::ranges::transform(root->found()->localModules, std::inserter(called, called.end()), identityOf);
    }
    for (const auto& [folder, root] : roots) {
      if (!called.contains(identityOf(folder))) add(folder, root, walk.found);
    }
    for (const std::string& path : templates_) {
      if (!walk.found.reached.contains(identityOf(path))) noteTemplate(path, walk.found);
    }
  }

 private:
  static bool isTemplate(const std::string& name) {
    static const Pattern kName(R"(.*\.(ya?ml\.(tpl|tmpl|template)|tftpl))");
    return kName.matches(name);
  }

  static TerraformSource sourceFor(const std::string& folder, const Setup& setup) {
    for (TerraformSource named : setup.loaded.terraform) {
      if (!isFolder(named.root.path)) named.root.path = tidy(fs::path(named.root.path).parent_path());
      if (identityOf(named.root.path) != identityOf(folder)) continue;
      named.root.path = folder;
      return named;
    }
    return {{folder}};
  }

  static void add(const std::string& folder, const std::shared_ptr<TerraformRenderer>& root, Discovery& found) {
    if (root->found()) {
      std::ranges::transform(root->found()->writtenIn, std::inserter(found.reached, found.reached.end()), identityOf);
      for (const TerraformObjects::Unseen& one : root->found()->unseen)
        found.unseen.push_back({{.reason = one.reason,
                                 .remedy = fmt::format("if that rests on a variable, set it with `varFiles` or `vars` "
                                                       "beside `from: {}` in the policy's pools",
                                                       folder),
                                 .location = one.location,
                                 .subject = {"resource", one.address}}});
    }
    if (!root->isOfUse()) return;
    Input& input = found.inputs.emplace_back(Input::renderedBy(root, folder));
    input.files.settings = root->files();
    // A helm_release must be seen before the chart that it installs is judged as it lies.
    if (root->found()) input.source = makeSource(folder + " (rendered)", root->text());
  }

  static void noteTemplate(const std::string& path, Discovery& found) {
    static const Pattern kWorkload(R"((?s)(.*\n)?kind: *["']?(Pod|Deployment|StatefulSet|DaemonSet|Job|CronJob)\b.*)");
    if (!isFile(path) || !kWorkload.matches(readBytes(path))) return;
    found.unseen.push_back({{.reason = "holds a workload, and podberth cannot tell what fills it in",
                             .remedy = "fill it in, and pipe that to `podberth lint -`",
                             .location = Location::ofFile(path),
                             .subject = {"template", path}}});
  }

  Strings sources_;
  Strings templates_;
};

}  // namespace

std::unique_ptr<Finder> terraformFinder() { return std::make_unique<TerraformFinder>(); }

}  // namespace podberth
