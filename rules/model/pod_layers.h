#pragma once

#include <vector>

#include "rules/document/path.h"
#include "rules/model/template_site.h"

namespace podberth {

// The parts of an object that make up one pod: its template, the defaults under it and the overlays on top.
struct PodLayers {
  const TemplateSite* site;
  Field own;
  std::vector<Field> bases;  // the template, then its defaults; the first to set a field wins
  std::vector<Field> overlays;

  Field specOf(const Field& layer) const {
    return site->shape == TemplateSite::Shape::Template ? layer["spec"] : layer;
  }
  // The maps that may hold labels and annotations for the pod. New ones belong in the last.
  std::vector<Field> metadataOf(const Field& layer) const;
  std::vector<Field> all() const;
  // Where a base sets the field, or else where it would go.
  Field field(std::string_view name) const;
  // The same, for a reader that needs no path.
  const Value& value(std::string_view name) const;
};

// The rows of the table that apply to this kind.
std::vector<const TemplateSite*> sitesFor(const std::vector<TemplateSite>& sites, std::string_view apiVersion,
                                          std::string_view kind);
std::vector<PodLayers> findPods(const Value& object, const TemplateSite& site);
// The named field of the template, or of its nearest ancestor that has it.
const Value& nearestSetting(const Value& object, const Path& templatePath, std::string_view name);

}  // namespace podberth
