#include "fitting/solvers/Factorizations.h"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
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

Curvature::Curvature(Eigen::Index size, const std::function<Matrix(const Matrix&)>& times, const Precision& precision) {
  constexpr int kMostRounds = 3;
  Matrix products = times(Matrix::Identity(size, size));
  scales = products.diagonal().cwiseAbs().cwiseSqrt();
  factor = asScales(scales).asDiagonal();
  axes = asScales(scales).cwiseInverse().asDiagonal();
  products = products * axes.diagonal().asDiagonal();
  for (int round = 1; round <= kMostRounds; ++round) {
    const Matrix along = axes.transpose() * products;
    isFinite = along.allFinite();
    if (!isFinite) return;
    const Eigen::SelfAdjointEigenSolver<Matrix> solver(Matrix((along + along.transpose()) / 2));
    const Vector sizes = solver.eigenvalues().cwiseAbs();
    const Vector roots = sizes.cwiseMax(precision.singular() * std::max(1.0, sizes.maxCoeff())).cwiseSqrt();
    isNegative = solver.eigenvalues().array() < 0;
    axes = Matrix(axes * solver.eigenvectors()) * roots.cwiseInverse().asDiagonal();
    factor = roots.asDiagonal() * Matrix(solver.eigenvectors().transpose() * factor);
    if (sizes.minCoeff() > std::pow(precision.epsilon, 0.25) * sizes.maxCoeff() || sizes.maxCoeff() == 0) return;
    if (round < kMostRounds) products = times(axes);
  }
}

std::optional<Matrix> Curvature::inverse(const Precision& precision) const {
  if (!isFinite || isNegative.any() || scales.minCoeff() == 0) return std::nullopt;
  const Matrix product = axes * axes.transpose();
  const Vector inflations = product.diagonal().cwiseProduct(scales.cwiseAbs2());
  if (!product.allFinite() || inflations.maxCoeff() * precision.singular() > 1) return std::nullopt;
  return (product + product.transpose()) / 2;
}

}  // namespace sd::fitting
