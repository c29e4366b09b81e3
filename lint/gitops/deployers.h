#pragma once

#include "lint/gitops/delivery.h"

namespace podberth {

// The objects that install others.

// A quick test, with false alarms.
bool mayHoldDeployer(std::string_view text);
// The same, for the files that an input is made from.
bool mayHoldDeployer(const Input& input);
std::vector<ManifestPtr> deployersIn(const InputPtr& input, const Policy& policy);
// Its inputs know their deployer and their boundary.
Delivery deliveryOf(const ManifestPtr& deployer, const Checkout& checkout, ManifestIndex& index);

// Removes and returns those that are to be followed next. One that takes settings from a ConfigMap goes after
// whatever may install that, and only once `isAllRead`.
std::vector<ManifestPtr> takeNext(std::vector<ManifestPtr>& waiting, bool isAllRead);

}  // namespace podberth
