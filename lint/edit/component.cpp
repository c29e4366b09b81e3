#include "lint/edit/component.h"

#include <map>

#include "rules/document/parse.h"
#include "rules/document/write.h"

namespace podberth {
namespace {

constexpr std::string_view kComponentHeader =
    "# Written by `podberth fix --kustomize`. List this folder under `components` in a kustomization.\n";

// A target's name and namespace are patterns. With no namespace it matches in every one, which is what lets the
// component work under an overlay that sets its own; so the namespace goes in only to tell namesakes apart.
Node targetOf(const Object& object, bool hasNamesakes) {
  const std::size_t slash = object.apiVersion.find('/');
  Node target = Node::map();
  if (slash != std::string::npos) target.set("group", Pattern::escape(object.apiVersion.substr(0, slash)));
  target.set("version", object.apiVersion.substr(slash + 1));
  target.set("kind", object.kind);
  target.set("name", Pattern::escape(object.name));
  if (hasNamesakes) target.set("namespace", object.effectiveNamespace());
  return target;
}

Node patchEntry(Node target, std::string operations) {
  Node text(std::move(operations));
  text.style = Node::Style::BlockScalar;
  return Node::map({{"target", std::move(target)}, {"patch", std::move(text)}});
}

}  // namespace

Component componentFor(const std::vector<Repair>& repairs, const Corpus& corpus, const SourcePtr& existing) {
  std::map<std::string, Strings> namespacesOf;
  for (const auto& object : corpus.objects)
    addUnique(namespacesOf[object->kind + "/" + object->name], std::string(object->effectiveNamespace()));

  std::map<std::string, Node> entries;
  for (const Repair& repair : repairs) {
    const Object& object = *repair.object;
    const Location where = repair.chunk.locate(repair.original()["metadata"].keySpan, {});
    if (!repair.original()["metadata"].has("name"))
      throw InputError(where, "kustomize cannot patch an object that has no name");
    const Node target = targetOf(object, namespacesOf[object.kind + "/" + object.name].size() > 1);
    const Node entry = patchEntry(target, std::string(trim(toYaml(repair.patch()))));
    if (!sameValue(entries.try_emplace(toJson(target), entry).first->second, entry)) {
      throw InputError(where, object.title() + " is defined twice, and the two need different fixes",
                       "make one component for each environment");
    }
  }

  Component component;
  if (existing) {
    if (!existing->text.starts_with(kComponentHeader.substr(0, kComponentHeader.size() - 1))) {
      throw InputError({existing}, "this kustomization was not written by podberth, so it is not replaced",
                       "choose an empty folder");
    }
    const Node old = parseChunk(Chunk::whole(existing));
    for (const Node& entry : old["patches"].items()) {
      component.kept += entries.try_emplace(toJson(entry["target"]),
                                            patchEntry(entry["target"], std::string(trim(entry["patch"].text))))
                                .second
                            ? 1U
                            : 0U;
    }
  }
  Node patches = Node::list();
  for (auto& [target, entry] : entries) patches.append(std::move(entry));
  component.text =
      std::string(kComponentHeader) +
      toYaml(
          Node::map({{"apiVersion", "kustomize.config.k8s.io/v1alpha1"}, {"kind", "Component"}, {"patches", patches}}));
  return component;
}

}  // namespace podberth
