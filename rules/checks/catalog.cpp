#include "rules/checks/catalog.h"

#include <array>

namespace podberth {

const Catalog& catalog() {
  static constexpr std::array kRules{
#define RULE(name) &(name),
#include "rules/checks/catalog.inc"
#undef RULE
  };
  static constexpr Catalog kCatalog(kRules);
  return kCatalog;
}

}  // namespace podberth
