// Tells a minimum from a plateau, where the slopes have vanished only because a parameter has lost its effect.
//
// The rate k in 1 - exp(-k t) has none once k is large. Nor has a logistic regression's coefficient for a group whose
// labels are all 1. Derivatives cannot show this, so the loss is probed far to both sides of each such parameter.
#pragma once

#include "fitting/solvers/Problem.h"

namespace sd::fitting {

struct Surroundings {
  /// The lowest point that a probe found, if that is lower than the end of the search.
  std::optional<Vector> lower = {};
  /// Whether the end is on no plateau, so that a lower point can only be in another valley.
  bool isMinimum = false;
};

Surroundings probeAround(const Minimum& end, const Loss& loss, const Search& search);

}  // namespace sd::fitting
