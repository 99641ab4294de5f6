// The dense algebra of small problems. Only this file's source instantiates Eigen's decompositions, which is slow.
#pragma once

#include "fitting/solvers/Problem.h"

namespace sd::fitting {

/// A square matrix as left * diag(values) * right^T, with the values in falling order.
struct Svd {
  explicit Svd(const Matrix& square);

  Matrix left;
  Vector values;
  Matrix right;
};

/// The square triangle R of a matrix's QR, with rows of zeros if the matrix has too few. It overwrites the matrix.
Matrix triangleOf(Matrix& tall);

/// The lengths, with 1 in place of each 0.
inline Vector asScales(const Vector& lengths) { return (lengths.array() > 0).select(lengths, 1); }

/// A symmetric matrix H, such as a Hessian, as axes along which it is 1 or -1.
///
/// Rounding hides an eigenvalue below epsilon of the largest. But where H is J^T J, as a regression's Hessian is, its
/// product with a direction is as exact as J's. So H is measured again along the axes that were found, up to twice.
struct Curvature {
  /// `times` gives H times a matrix of that size.
  Curvature(Eigen::Index size, const std::function<Matrix(const Matrix&)>& times, const Precision& precision);

  /// H^-1, if H is positive and no parameter's variance is inflated beyond what rounding allows.
  std::optional<Matrix> inverse(const Precision& precision) const;

  bool isFinite = true;
  /// The roots of the diagonal's absolute values.
  Vector scales;
  /// They are columns. Where H is 0, they are only very long.
  Matrix axes;
  /// The inverse of `axes`.
  Matrix factor;
  Eigen::Array<bool, Eigen::Dynamic, 1> isNegative;
};

}  // namespace sd::fitting
