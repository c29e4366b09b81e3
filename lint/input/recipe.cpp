#include "lint/input/recipe.h"

#include "lint/input/input.h"

namespace podberth {

const std::string& Manifest::inNamespace() const {
  const std::string& own = (*field)["metadata"]["namespace"].text;
  return own.empty() ? input->inNamespace : own;
}

std::string Manifest::title() const {
  return kind() + " " + (inNamespace().empty() ? "" : inNamespace() + "/") + name();
}

std::string RemoteChart::text() const {
  // A URL may hold a password.
  const std::size_t host = repository.find("://") + 3;
  const std::size_t at = repository.substr(0, repository.find('/', host)).rfind('@');
  const std::string url =
      at == std::string::npos || at < host ? repository : repository.substr(0, host) + repository.substr(at + 1);
  return url + (name.empty() || url.ends_with('/') ? "" : "/") + name + (version.empty() ? "" : " " + version);
}

}  // namespace podberth
