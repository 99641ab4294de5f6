#include "fitting/solvers/Factorizations.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <Eigen/SVD>

namespace sd::fitting {

Matrix productOf(const Matrix& a, const Matrix& b) {
  Matrix product(a.rows(), b.cols());
  if (product.size() > 0) rowsOf(product).assign(rowsOf(b).matmul(rowsOf(a)));
  return product;
}

/// Jacobi's method takes seconds for a few hundred columns. The eigenvectors of the Gram matrix are quick, but right
/// only for the values near the largest. So those are peeled off, and the rest is taken again.
Svd::Svd(const Matrix& square) {
  constexpr Eigen::Index kMostForJacobi = 32;
  const Eigen::Index size = square.cols();
  if (size <= kMostForJacobi) {
    const Eigen::JacobiSVD<Matrix, Eigen::NoQRPreconditioner> svd(square, Eigen::ComputeFullU | Eigen::ComputeFullV);
    left = svd.matrixU();
    values = svd.singularValues();
    right = svd.matrixV();
    return;
  }
  left = square;
  values.setZero(size);
  right.setIdentity(size, size);
  // The first `open` columns of `left` are still the matrix times those of `right`.
  for (Eigen::Index open = size; open > 0;) {
    Matrix rest = left.leftCols(open);
    if (const Matrix done = left.rightCols(size - open); open < size)
      rest -= productOf(done, productOf(done.transpose(), rest));
    const Eigen::SelfAdjointEigenSolver<Matrix> solver(productOf(rest.transpose(), rest));
    left.leftCols(open) = productOf(rest, solver.eigenvectors());
    right.leftCols(open) = productOf(right.leftCols(open), solver.eigenvectors());
    const double largest = left.col(open - 1).norm();
    if (!(largest > 0x1p-52 * values.maxCoeff())) break;
    for (; open > 0 && left.col(open - 1).norm() >= largest / 100; --open) {
      values[open - 1] = left.col(open - 1).norm();
      left.col(open - 1) /= values[open - 1];
    }
  }
}

Matrix triangleOf(Matrix& tall) {
  const Eigen::HouseholderQR<Eigen::Ref<Matrix>> factors(tall);
  const Eigen::Index rows = std::min(tall.rows(), tall.cols());
  Matrix triangle = Matrix::Zero(tall.cols(), tall.cols());
  triangle.topRows(rows) = factors.matrixQR().topRows(rows).triangularView<Eigen::Upper>();
  return triangle;
}

Curvature::Curvature(Eigen::Index size, const LinearMap& times, const Precision& precision) {
  constexpr int kMostRounds = 3;
  Matrix products = times(Matrix::Identity(size, size));
  scales = products.diagonal().cwiseAbs().cwiseSqrt();
  factor = asScales(scales).asDiagonal();
  axes = asScales(scales).cwiseInverse().asDiagonal();
  Matrix along = axes.diagonal().asDiagonal() * products * axes.diagonal().asDiagonal();
  for (int round = 1;; ++round) {
    isFinite = along.allFinite();
    if (!isFinite) return;
    along = (along + along.transpose()).eval() / 2;
    const std::optional<double> quickly = isWellConditioned ? turnByCholesky(along) : std::nullopt;
    isWellConditioned = quickly.has_value();
    const double measured = isWellConditioned ? *quickly : turnByEigenvectors(along, precision);
    if (round == 1) condition = measured;
    if (!(measured * std::pow(precision.epsilon, 0.25) > 1) || round == kMostRounds) return;
    along = productOf(axes.transpose(), times(axes));
  }
}

std::optional<double> Curvature::turnByCholesky(const Matrix& along) {
  constexpr double kWorstCondition = 1e9;
  const Eigen::LLT<Matrix> cholesky(along);
  if (cholesky.info() != Eigen::Success) return std::nullopt;
  const Matrix inverse = cholesky.matrixU().solve(Matrix::Identity(along.rows(), along.cols()));
  const double inflation = inverse.rowwise().squaredNorm().maxCoeff();
  if (!(inflation < kWorstCondition)) return std::nullopt;
  axes = productOf(axes, inverse);
  factor = productOf(cholesky.matrixU(), factor);
  return inflation;
}

double Curvature::turnByEigenvectors(const Matrix& along, const Precision& precision) {
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(along);
  const Vector sizes = solver.eigenvalues().cwiseAbs();
  const Vector roots = sizes.cwiseMax(precision.singular() * std::max(1.0, sizes.maxCoeff())).cwiseSqrt();
  isPositive_ = solver.eigenvalues()[0] >= 0;
  axes = productOf(axes, solver.eigenvectors()) * roots.cwiseInverse().asDiagonal();
  factor = roots.asDiagonal() * productOf(solver.eigenvectors().transpose(), factor);
  // A later round would mix this axis with the flat ones, whose rounding it has scaled up.
  const bool isSteep = axes.col(0).cwiseProduct(asScales(scales)).squaredNorm() * precision.closeEnough() <= 1;
  if (!isPositive_ && isSteep && !negativeAxis.has_value()) negativeAxis = axes.col(0);
  return sizes.maxCoeff() / sizes.minCoeff();
}

Firmness Curvature::firmness(const Precision& precision) const {
  if (!isFinite) return {Vector::Zero(scales.size())};
  Matrix inverse = productOf(axes, axes.transpose());
  const Vector inflations = inverse.diagonal().cwiseProduct(scales.cwiseAbs2());
  const bool isRegular =
      isPositive_ && scales.minCoeff() > 0 && inverse.allFinite() && inflations.maxCoeff() * precision.singular() <= 1;
  return {scales, std::move(inverse), isRegular};
}

}  // namespace sd::fitting
