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
  /// For the Hessian 2 J^T J.
  Firmness firmness(const Precision& precision) const;

  double loss;
  Matrix factor;
  Vector projection;
  /// The inverse of `factor`, if that is at hand and well conditioned. It spares a singular value decomposition.
  Matrix inverse = {};
};

struct SumOfSquares {
  std::function<double(const Vector& point)> lossAt;
  std::function<Linearization(const Vector& point)> linearizeAt;
  /// Whether the Jacobian is the same everywhere, so that no step is too long.
  bool isLinear;
};

/// With a trust region in which each parameter counts by the length of its column (More, 1978).
Minimum levenbergMarquardt(const SumOfSquares& squares, const Search& search);

}  // namespace sd::fitting
