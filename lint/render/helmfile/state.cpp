#include "lint/render/helmfile/state.h"

#include <fmt/format.h>
#include <glob.h>

#include "lint/render/helm/helm.h"
#include "lint/render/secrets.h"
#include "rules/document/limits.h"
#include "rules/document/parser/parse.h"
#include "rules/document/parser/split.h"

namespace podberth {
namespace {

void addPlaceholder(Value& values, std::span<const std::string> keys) {
  Value* at = &values;
  for (const std::string& key : keys.first(std::min<std::size_t>(keys.size(), limits::kDepth))) {
    if (at->text == kUnknownValue) {
      at->kind = Value::Kind::Map;
      at->text.clear();
    }
    if (!at->isMap()) return;
    at = at->has(key) ? at->find(key) : &at->set(key, kUnknownValue);
  }
}

// As helmfile lays a release over a template: lists are added to.
void layOverRelease(Value& base, const Value& over, const Strings& except) {
  for (const Value& field : over.members()) {
    if (contains(except, field.key) || field.key == "inherit") continue;
    Value* known = base.find(field.key);
    if (known != nullptr && known->isList() && field.isList()) {
      for (const Value& item : field.items()) known->append(item);
    } else {
      mergeInto(base, Value::map({{field.key, field}}));
    }
  }
}

class HelmfileReader {
 public:
  HelmfileReader(std::string environment, const Boundary& boundary)
      : environment_(std::move(environment)), boundary_(boundary) {}

  std::vector<HelmfileState> states;

  void read(const std::string& file, const HelmfileSources& outer, const Value& given) {
    Reading reading{.state = {.file = file, .environment = environment_, .sources = outer}, .given = given};
    HelmfileState& state = reading.state;
    mergeInto(state.values, given);
    readLayer(file, reading);
    for (HelmfileRelease& release : state.releases) release.spec = inherited(release.spec, state);
    for (const Value& entry : state.settings["helmfiles"].items()) {
      Value values = Value::map();
      addValues(entry["values"], false, state, values);
      if (entry.has("selectors") && !entry["selectors"].isEmpty())
        state.sources.missingValues = "the selectors under `helmfiles`";
      for (const std::string& nested : filesFor((entry.isMap() ? entry["path"] : entry).text, state))
        read(nested, state.sources, values);
    }
    states.push_back(std::move(state));
  }

 private:
  struct Reading {
    HelmfileState state;
    Value given;  // by the helmfile that lists it
    Value defaults = Value::map();
    Value ofEnvironment = Value::map();
  };

  void count(const std::string& file) {
    constexpr std::size_t kMostRead = 500;
    if (++read_ > kMostRead)
      throw InputError(Location::ofFile(file),
                       fmt::format("this helmfile includes more than the limit of {} files and templates", kMostRead),
                       "see that none includes itself");
  }

  Strings filesFor(const std::string& name, HelmfileState& state) const {
    Strings files = helmfileMatches(state.pathOf(name), boundary_);
    if (files.empty() && !state.sources.gap) {
      state.sources.gap = {
          fmt::format("includes {}, which is not in this repository", mentions(name, ":") ? "a remote file" : name),
          "put it in the repository, or run `helmfile template | podberth lint -`", Path()};
    }
    return files;
  }

  Value rendered(const Chunk& chunk, HelmfileState& state) const {
    const std::string& file = chunk.source->name;
    try {
      if (!file.ends_with(".gotmpl")) return parseChunk(chunk);
    } catch (const InputError&) {
      // Before version 1, any helmfile was a template.
      if (!mentions(chunk.text(), "{{")) throw;
    }
    HelmfileTemplate one = state.templateOf(chunk.text(), file, {}, boundary_, state.sources);
    runTemplates({&one, 1});
    return treeOf(one, chunk, state.sources);
  }

  void addValues(const Value& entries, bool mayBeAbsent, HelmfileState& state, Value& values) const {
    for (const Value& entry : entries.items()) {
      if (entry.isMap()) mergeInto(values, entry);
      if (!entry.isString()) continue;
      const Strings files = helmfileMatches(state.pathOf(entry.text), boundary_);
      const auto lacks = [&](const std::string& file, std::string_view why) {
        state.lacksValues = true;
        state.sources.missingValues = fmt::format("the values in {}, which is {}", file, why);
      };
      if (files.empty() && !mayBeAbsent)
        lacks(mentions(entry.text, ":") ? "a remote file" : state.pathOf(entry.text), "not in this repository");
      for (const std::string& file : files) {
        addUnique(state.sources.files, file);
        try {
          const SourcePtr source = boundary_.read(file);
          if (file.ends_with(".hcl")) {
            lacks(file, "HCL");
          } else {
            mergeInto(values, isEncrypted(file) ? hiddenValues(source->text) : rendered(Chunk::whole(source), state));
          }
        } catch (const EncryptedInput&) {
          lacks(file, "encrypted");
        }
      }
    }
  }

  // Each part of a file is a template that sees the values of the parts before it.
  void readLayer(const std::string& file, Reading& reading) {
    HelmfileState& state = reading.state;
    count(file);
    addUnique(state.sources.files, file);
    for (const Chunk& chunk : splitDocuments(boundary_.read(file))) {
      const Value part = rendered(chunk, state);
      for (const std::string& base : part["bases"].strings()) {
        for (const std::string& one : filesFor(base, state)) readLayer(one, reading);
      }
      const Value& own = part["environments"][environment_];
      state.isEnvironmentDeclared = state.isEnvironmentDeclared || part["environments"].has(environment_);
      const bool mayBeAbsent = own.has("missingFileHandler") && own["missingFileHandler"].text != "Error";
      addValues(part["values"], false, state, reading.defaults);
      for (const char* key : {"values", "secrets"}) addValues(own[key], mayBeAbsent, state, reading.ofEnvironment);
      for (const Value* layer : {&reading.defaults, &reading.ofEnvironment, &reading.given})
        mergeInto(state.values, *layer);
      layOverRelease(state.settings, part, {"releases"});
      const Value written = part.has("releases") ? writtenIn(chunk)["releases"] : Value();
      for (const Value& release : part["releases"].items()) {
        const auto isIt = [&](const Value& one) {
          return one["name"].text == release["name"].text &&
                 (one["namespace"].text == release["namespace"].text || holdsPlaceholder(one["namespace"]));
        };
        const auto found = std::ranges::find_if(written.items(), isIt);
        state.releases.push_back({release, chunk, found != written.items().end() ? *found : Value()});
      }
    }
  }

  Value inherited(const Value& release, const HelmfileState& state, int depth = 0) {
    Value whole = Value::map();
    for (const Value& parent : release["inherit"].items()) {
      if (depth > 0) count(state.file);
      layOverRelease(whole, inherited(state.settings["templates"][parent["template"].text], state, depth + 1),
                     parent["except"].strings());
    }
    layOverRelease(whole, release, {});
    return whole;
  }

  std::string environment_;
  const Boundary& boundary_;
  std::size_t read_ = 0;
};

}  // namespace

HelmfileTemplate HelmfileState::templateOf(std::string_view text, const std::string& from, const Value& release,
                                           const Boundary& boundary, HelmfileSources& into) const {
  HelmfileTemplate made{from, purified(text, [&](const std::string& name) -> std::optional<std::string> {
                          try {
                            const std::string path = tidy(fs::path(from).parent_path() / name);
                            const SourcePtr source = boundary.read(path);
                            addUnique(into.files, path);
                            return std::string(source->text);
                          } catch (const InputError&) {
                            return std::nullopt;
                          }
                        })};
  if (!made.pure.unknown.empty()) into.missingValues = fmt::format("the result of `{}` in {}", made.pure.unknown, from);
  Value seen = values;
  for (const Strings& keys : lacksValues ? valuesNamedIn(made.pure.text) : std::vector<Strings>())
    addPlaceholder(seen, keys);
  made.context =
      Value::map({{"Environment", Value::map({{"Name", environment}, {"Values", seen}, {"KubeContext", ""}})},
                  {"Values", seen},
                  {"StateValues", seen},
                  {"Namespace", settings["namespace"].text},
                  {"KubeContext", ""},
                  {"Chart", ""}});
  if (release.isNull()) return made;
  Value labels = Value::map();
  for (const Value* some : {&release["labels"], &settings["commonLabels"]}) {
    for (const Value& label : some->members()) labels.set(label.key, label.text);
  }
  made.context.set("Release", Value::map({{"Name", release["name"].text},
                                          {"Namespace", release["namespace"].text},
                                          {"Chart", release["chart"].text},
                                          {"ChartVersion", release["version"].text},
                                          {"KubeContext", release["kubeContext"].text},
                                          {"Labels", labels}}));
  return made;
}

std::vector<HelmfileState> readHelmfile(const std::string& file, const std::string& environment,
                                        const Boundary& boundary) {
  HelmfileReader reader(environment, boundary);
  reader.read(file, {}, Value::map());
  return std::move(reader.states);
}

Strings helmfileMatches(const std::string& pattern, const Boundary& boundary) {
  if (!boundary.holds(pattern)) return {};
  if (isFile(pattern)) return {pattern};
  glob_t found{};
  Strings files;
  if (::glob(pattern.c_str(), 0, nullptr, &found) == 0) files.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);
  std::erase_if(files, [&](const std::string& file) { return !isFile(file) || !boundary.holds(file); });
  return files;
}

Value writtenIn(const Chunk& chunk) {
  try {
    return parseYaml(withoutActions(chunk.text()));
  } catch (const SyntaxError&) {
    return {};
  }
}

Value treeOf(const HelmfileTemplate& done, const Chunk& chunk, HelmfileSources& sources) {
  std::optional<Gap> gap = done.gap;
  try {
    Value tree = Value::map();
    for (const Chunk& one : splitDocuments(makeSource("", done.output))) {
      if (const Value document = parseChunk(one); document.isMap()) mergeInto(tree, document);
    }
    if (!gap) return tree;
  } catch (const InputError& fault) {
    gap = {fmt::format("needs {}, which gives no YAML: {}", done.file, fault.what()),
           "correct it, or run `helmfile template | podberth lint -`", Path(), true};
  }
  if (!sources.gap) sources.gap = gap;
  sources.missingValues = "the templates in " + done.file;
  return writtenIn(chunk);
}

}  // namespace podberth
