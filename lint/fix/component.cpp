#include "lint/fix/component.h"

#include <map>

#include "lint/fix/tracing.h"
#include "lint/render/kustomize/kustomize.h"
#include "rules/document/parser/parse.h"
#include "rules/document/write.h"

namespace podberth {
namespace {

constexpr std::string_view kComponentHeader =
    "# Written by `podberth fix --kustomize`. List this folder under `components` in a kustomization.\n";

// A target's name and namespace are patterns. With no namespace it matches in every one, which is what lets the
// component work under an overlay that sets its own; so the namespace goes in only to tell namesakes apart.
Value targetOf(const Object& object, const std::string& name, bool needsNamespace) {
  const std::size_t slash = object.apiVersion.find('/');
  Value target = Value::map();
  if (slash != std::string::npos) target.set("group", Pattern::escape(object.apiVersion.substr(0, slash)));
  target.set("version", object.apiVersion.substr(slash + 1));
  target.set("kind", object.kind);
  target.set("name", Pattern::escape(name));
  if (needsNamespace) target.set("namespace", object.effectiveNamespace());
  return target;
}

Value patchEntry(Value target, std::string operations) {
  Value text(std::move(operations));
  text.style = Value::Style::BlockScalar;
  return Value::map({{"target", std::move(target)}, {"patch", std::move(text)}});
}

// The patches for the loaded objects, by target.
class PatchSet {
 public:
  PatchSet(const std::vector<Repair>& repairs, const LoadedObjects& loaded, const Setup& setup)
      : loaded_(loaded), setup_(setup), sources_(setup.policy()) {
    for (const Repair& repair : repairs) patches_[repair.object] = trim(toYaml(repair.patch()));
    for (const auto& object : loaded.objects) {
      if (object->workloads.empty()) continue;
      for (const std::string& name : {object->name, writtenName(*object)})
        addUnique(wanted_[{object->kind, name}], patches_[object.get()]);
    }
    for (const Repair& repair : repairs) add(repair);
  }

  std::map<std::string, Value> entries;
  Strings mustBeAbove;

 private:
  // The name before any overlay's prefix. kustomize matches a target against both.
  std::string writtenName(const Object& object) {
    const SourceMap::Written* written = sources_.resourceOf(loaded_.inputOf(object), object);
    return written != nullptr ? (*written->field)["metadata"]["name"].text : object.name;
  }

  bool namesakesAgree(const Object& object, const std::string& name) {
    return wanted_[{object.kind, name}].size() == 1;
  }

  void add(const Repair& repair) {
    const Object& object = *repair.object;
    const Location where = repair.chunk.locate(repair.original()["metadata"].keySpan, {});
    if (!repair.original()["metadata"].has("name"))
      throw InputError(where, "kustomize cannot patch an object that has no name");
    const Input& input = loaded_.inputOf(object);
    const bool fitsWithin = input.as<KustomizeRenderer>() != nullptr && namesakesAgree(object, writtenName(object)) &&
                            inResourceFile(repair, sources_, loaded_, setup_);
    if (input.as<KustomizeRenderer>() != nullptr && !fitsWithin) addUnique(mustBeAbove, input.path);

    const std::string name = fitsWithin ? writtenName(object) : object.name;
    const Value target = targetOf(object, name, !namesakesAgree(object, name));
    const Value entry = patchEntry(target, patches_[&object]);
    if (!sameValue(entries.try_emplace(toJson(target), entry).first->second, entry)) {
      throw InputError(where, object.title() + " is defined twice, and the two need different fixes",
                       "make one component for each environment");
    }
  }

  const LoadedObjects& loaded_;
  const Setup& setup_;
  SourceMap sources_;
  std::map<const Object*, std::string> patches_;                   // empty for one that needs none
  std::map<std::pair<std::string, std::string>, Strings> wanted_;  // the distinct patches, by kind and name
};

}  // namespace

Component componentFor(const std::vector<Repair>& repairs, const LoadedObjects& loaded, const Setup& setup,
                       const SourcePtr& existing) {
  PatchSet set(repairs, loaded, setup);
  Component component{.mustBeAbove = std::move(set.mustBeAbove)};
  if (existing) {
    if (!existing->text.starts_with(kComponentHeader.substr(0, kComponentHeader.size() - 1))) {
      throw InputError({existing}, "this kustomization was not written by podberth, so it is not replaced",
                       "choose an empty folder");
    }
    const Value old = parseChunk(Chunk::whole(existing));
    for (const Value& entry : old["patches"].items()) {
      Value kept = patchEntry(entry["target"], std::string(trim(entry["patch"].text)));
      if (set.entries.try_emplace(toJson(entry["target"]), std::move(kept)).second) ++component.kept;
    }
  }
  Value patches = Value::list();
  for (auto& [target, entry] : set.entries) patches.append(std::move(entry));
  component.text =
      std::string(kComponentHeader) +
      toYaml(Value::map(
          {{"apiVersion", "kustomize.config.k8s.io/v1alpha1"}, {"kind", "Component"}, {"patches", patches}}));
  return component;
}

}  // namespace podberth
