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

/// The symmetric part of a matrix, with each row and column divided by its scale.
Matrix balanced(const Matrix& square, const Vector& scales);

/// Empty unless the matrix is positive definite, and balanced has a reciprocal condition number above `singular`.
std::optional<Matrix> definiteInverse(const Matrix& symmetric, double singular);

/// The inverse of the matrix whose eigenvalues are this one's absolute values, raised to where they no longer count as
/// 0. Empty if its diagonal has a 0.
std::optional<Matrix> absoluteInverse(const Matrix& symmetric, double singular);

}  // namespace sd::fitting
