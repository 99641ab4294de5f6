#pragma once

#include "fitting/solvers/Factorizations.h"

namespace sd::fitting {

struct Sample {
  Vector point;
  double loss;
  Vector gradient;
};

struct Loss {
  std::function<Sample(const Vector& point)> sampleAt;
  /// Empty if there is none, or if it costs too much.
  std::function<Curvature(const Vector& point)> hessianAt;
};

/// Limited-memory BFGS. Wherever it stops making progress it starts afresh, from the exact Hessian if it can, so that
/// neither bad scaling nor a saddle passes for a minimum.
Minimum lbfgs(const Loss& loss, const Search& search);

}  // namespace sd::fitting
