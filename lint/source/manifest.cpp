#include "lint/source/manifest.h"

#include "lint/source/input.h"

namespace podberth {

const std::string& Manifest::inNamespace() const {
  const std::string& own = (*field)["metadata"]["namespace"].text;
  return own.empty() ? input->inNamespace : own;
}

std::string Manifest::title() const {
  return kind() + " " + (inNamespace().empty() ? "" : inNamespace() + "/") + name();
}

}  // namespace podberth
