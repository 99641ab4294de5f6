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

/// A matrix as an array that has a row for each of its columns. The array is a view.
template <class Dense>
NDArray rowsOf(const Dense& columns) {
  return {const_cast<double*>(columns.data()), ShapeInfo(DataType::DOUBLE, {columns.cols(), columns.rows()})};
}

/// A matrix that is known only by its products: the function multiplies it by the given columns.
using LinearMap = std::function<Matrix(const Matrix& columns)>;

/// The shares of a loss, and of a point, within which rounding hides everything else.
struct Precision {
  /// That of float64, unless a user's op computes in a coarser type.
  double epsilon;

  /// A loss that is a sum of many terms may be off by this much.
  double noise() const { return std::pow(epsilon, 0.8); }
  /// Where no step helps, a fit has converged if the gain that is promised, or the step, is at most this share.
  double closeEnough() const { return std::sqrt(epsilon); }
  /// An eigenvalue or a singular value below this share of the largest counts as 0.
  double singular() const { return std::pow(epsilon, 0.75); }
};

struct Sample {
  Vector point;
  double loss;
  Vector gradient;

  bool isFinite() const { return std::isfinite(loss) && gradient.allFinite() && point.allFinite(); }
};

struct Loss {
  /// The loss at each column.
  std::function<Vector(const Matrix& points)> valuesAt;
  std::function<Sample(const Vector& point)> sampleAt;
  std::function<LinearMap(const Vector& point)> hessianAt;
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

/// How firmly the loss holds the parameters at a point.
struct Firmness {
  /// The roots of the Hessian's diagonal.
  Vector scales = {};
  /// The Hessian's inverse, which is only very large along a flat axis. It is empty if there are too many parameters.
  Matrix inverse = {};
  /// Whether the Hessian is positive, and far enough from singular for `inverse` to be right.
  bool isRegular = false;
};

struct Minimum {
  Vector point;
  double loss;
  Long iterations;
  Stop stop;
  /// Known if the search ended by itself.
  Firmness firmness = {};
};

inline constexpr const char* kNotFiniteAtStart =
    "the loss or its gradient is not finite at the variables' first values; look for NaN in the data, or for "
    "0 times an infinity, which select() avoids, or where() in Java; or start elsewhere";

}  // namespace sd::fitting
