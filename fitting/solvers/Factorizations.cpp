#include "fitting/solvers/Factorizations.h"

#include <Eigen/Cholesky>
#include <Eigen/Householder>
#include <Eigen/SVD>

namespace sd::fitting {

/// Jacobi's method finds the small values with all their digits too.
Svd::Svd(const Matrix& square) {
  const Eigen::JacobiSVD<Matrix, Eigen::NoQRPreconditioner> svd(square, Eigen::ComputeFullU | Eigen::ComputeFullV);
  left = svd.matrixU();
  values = svd.singularValues();
  right = svd.matrixV();
}

Matrix triangleOf(Matrix& tall) {
  const Eigen::HouseholderQR<Eigen::Ref<Matrix>> factors(tall);
  const Eigen::Index rows = std::min(tall.rows(), tall.cols());
  Matrix triangle = Matrix::Zero(tall.cols(), tall.cols());
  triangle.topRows(rows) = factors.matrixQR().topRows(rows).triangularView<Eigen::Upper>();
  return triangle;
}

Matrix balanced(const Matrix& square, const Vector& scales) {
  const Vector inverses = scales.cwiseInverse();
  const Matrix scaled = inverses.asDiagonal() * square * inverses.asDiagonal();
  return (scaled + scaled.transpose()) / 2;
}

std::optional<Matrix> definiteInverse(const Matrix& symmetric, double singular) {
  if (!symmetric.allFinite() || symmetric.diagonal().minCoeff() <= 0) return std::nullopt;
  const Vector scales = symmetric.diagonal().cwiseSqrt();
  const Eigen::LLT<Matrix> factors(balanced(symmetric, scales));
  if (factors.info() != Eigen::Success || !(factors.rcond() > singular)) return std::nullopt;
  Matrix inverse = Matrix::Identity(scales.size(), scales.size());
  factors.solveInPlace(inverse);
  inverse = balanced(inverse, scales);
  return inverse.allFinite() ? std::optional(inverse) : std::nullopt;
}

std::optional<Matrix> absoluteInverse(const Matrix& symmetric, double singular) {
  const Vector scales = symmetric.diagonal().cwiseAbs().cwiseSqrt();
  const Matrix scaled = balanced(symmetric, scales);
  if (!scaled.allFinite()) return std::nullopt;
  const Svd svd(scaled);
  const Matrix root = svd.right * svd.values.cwiseMax(singular * svd.values[0]).cwiseSqrt().cwiseInverse().asDiagonal();
  const Matrix inverse = balanced(root.lazyProduct(root.transpose()), scales);
  return inverse.allFinite() ? std::optional(inverse) : std::nullopt;
}

}  // namespace sd::fitting
