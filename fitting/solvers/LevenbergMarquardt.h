#pragma once

#include "fitting/solvers/Factorizations.h"

namespace sd::fitting {

/// The residuals r and their Jacobian J at a point, as a square problem with the same solutions: for any step s,
/// |r + J s|^2 and |projection + factor s|^2 differ by a constant.
struct Linearization {
  /// By QR. The last column is r.
  static Linearization ofColumns(Matrix columns);
  /// From J^T J and J^T r, which add up over batches.
  static Linearization ofProducts(const Curvature& gram, const Vector& slopes, double loss);

  bool isFinite() const { return std::isfinite(loss) && factor.allFinite() && projection.allFinite(); }
  /// (J^T J)^-1, unless that is singular.
  std::optional<Matrix> inverseGram(const Precision& precision) const;

  double loss;
  Matrix factor;
  Vector projection;
};

struct SumOfSquares {
  std::function<double(const Vector& point)> lossAt;
  std::function<Linearization(const Vector& point)> linearizeAt;
};

/// With a trust region in which each parameter counts by the length of its column (More, 1978).
Minimum levenbergMarquardt(const SumOfSquares& squares, const Search& search);

}  // namespace sd::fitting
