#pragma once

#include "fitting/solvers/Problem.h"

namespace sd::fitting {

struct Kink {
  bool isMinimum = false;
  /// A short step that lowers the loss, if one was found.
  std::optional<Vector> step = {};
};

/// Looks around a point of a loss that has kinks and no curvature, as a sum of absolute errors has. The point is a
/// minimum if 0 is a weighted mean of the gradients close around it. `slopes` has a typical size for their components.
Kink examineKink(const Loss& loss, const Sample& at, const Vector& slopes, const Precision& precision);

}  // namespace sd::fitting
