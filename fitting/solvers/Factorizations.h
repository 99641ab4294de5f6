// Dense algebra. Only this file's source instantiates Eigen's decompositions, which is slow.
#pragma once

#include "fitting/solvers/Problem.h"

namespace sd::fitting {

/// a b, on the library's own kernel, which is many times as fast as Eigen's portable one.
Matrix productOf(const Matrix& a, const Matrix& b);

/// A square matrix as left * diag(values) * right^T. Each value is right to a few epsilon of the largest.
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
class Curvature {
 public:
  Curvature(Eigen::Index size, const LinearMap& times, const Precision& precision);

  Firmness firmness(const Precision& precision) const;

  bool isFinite = true;
  /// Whether H is positive, with a condition number that leaves `axes` several digits.
  bool isWellConditioned = true;
  /// About the condition number of H, once each parameter has its own unit.
  double condition = HUGE_VAL;
  /// The roots of the diagonal's absolute values.
  Vector scales;
  /// The axes are columns. Where H is 0, they are only very long.
  Matrix axes;
  /// The inverse of `axes`.
  Matrix factor;
  /// The axis along which H is most negative, unless that is only rounding.
  std::optional<Vector> negativeAxis;

 private:
  /// Both take H along the present axes, turn these, and return about its condition number. Cholesky's method is ten
  /// times as fast, but does nothing unless H is well conditioned.
  std::optional<double> turnByCholesky(const Matrix& along);
  double turnByEigenvectors(const Matrix& along, const Precision& precision);

  bool isPositive_ = true;
};

}  // namespace sd::fitting
