#pragma once

#include <optional>

#include "rules/proofs/proof.h"

namespace podberth {

// A proof that one of the load's spread constraints cannot be met by all of its pods.
std::optional<Proof> spreadProof(const Load& load, Evaluation& evaluation);

}  // namespace podberth
