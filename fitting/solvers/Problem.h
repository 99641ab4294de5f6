// What the solvers know of a fit: functions of one vector.
#pragma once

#include <Eigen/Core>
#include <cmath>
#include <functional>
#include <optional>

#include "sd/Fit.h"

namespace sd::fitting {

using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;

/// The shares of a loss, and of a point, within which rounding hides everything else.
struct Precision {
  /// Of the coarsest type that the loss is computed in.
  double epsilon;

  /// A loss that is a sum of many terms may be off by this much.
  double noise() const { return std::pow(epsilon, 0.8); }
  /// Where no step helps, a fit has converged if the gain that is promised, or the step, is at most this share.
  double closeEnough() const { return std::sqrt(epsilon); }
  /// An eigenvalue or a singular value below this share of the largest counts as 0.
  double singular() const { return std::pow(epsilon, 0.75); }
};

struct Search {
  Vector start;
  Precision precision;
  Long maxIterations;
  double gradientTolerance;
  /// False stops the search.
  std::function<bool(Long iteration, double loss, const Vector& point)> progress;
  /// Those of an earlier search, which this one goes on from.
  Long iterationsBefore = 0;
};

struct Minimum {
  Vector point;
  double loss;
  Long iterations;
  Stop stop;
};

inline constexpr const char* kNotFiniteAtStart =
    "the loss or its gradient is not finite at the variables' first values; look for NaN in the data, or start "
    "elsewhere";

}  // namespace sd::fitting
