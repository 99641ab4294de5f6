#pragma once

#include "fitting/solvers/Problem.h"

namespace sd::fitting {

struct LineResult {
  std::optional<Sample> sample;
  /// Whether the loss was seen to turn up again, rather than to fall for ever or to leave its domain.
  bool hasBottom = false;
};

/// Looks along a step for the weak Wolfe conditions, which a kink can meet too. The first trial takes that share of the
/// step. Where rounding hides the loss's fall, the slope vouches for it (Hager and Zhang, 2005).
LineResult searchLine(const Loss& loss, const Sample& from, const Vector& step, double firstShare,
                      const Precision& precision);

}  // namespace sd::fitting
