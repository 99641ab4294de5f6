#include "fitting/solvers/Krylov.h"

#include <algorithm>

#include "fitting/solvers/Factorizations.h"
#include "sd/Random.h"

namespace sd::fitting {
namespace {

Matrix randomColumns(Random& random, Eigen::Index size, Eigen::Index count) {
  Matrix columns(size, count);
  rowsOf(columns).assign(random.normal(DataType::DOUBLE, {count, size}));
  return columns;
}

}  // namespace

/// Each round halves the number of digits by which the scales are off (Ruiz, 2001). A row's length shows in its
/// products with random vectors.
Vector scalesOf(const LinearMap& hessian, Eigen::Index size) {
  constexpr int kRounds = 8;
  constexpr Eigen::Index kVectors = 4;
  if (size <= kRounds * kVectors) return hessian(Matrix::Identity(size, size)).diagonal().cwiseAbs().cwiseSqrt();
  Random random(0);
  Vector scales = Vector::Ones(size);
  for (int round = 0; round < kRounds; ++round) {
    const Vector units = asScales(scales);
    const Matrix products = hessian(units.cwiseInverse().asDiagonal() * randomColumns(random, size, kVectors));
    scales = (products.rowwise().stableNorm().cwiseProduct(units) / std::sqrt(kVectors)).cwiseSqrt();
  }
  // Near the median, the estimates differ more by chance than by their units.
  Vector sorted = scales.array().isFinite().select(scales, 0);
  std::nth_element(sorted.begin(), sorted.begin() + size / 2, sorted.end());
  const double median = sorted[size / 2];
  return (scales.array() > median / 8 && scales.array() < median * 8).select(median, scales);
}

NewtonStep conjugateGradients(const LinearMap& hessian, const Vector& scales, const Vector& gradient, Long mostProducts,
                              double tolerance, const Precision& precision) {
  const Vector units = asScales(scales);
  Vector residual = -gradient.cwiseQuotient(units);
  const double first = residual.squaredNorm();
  Vector direction = residual;
  NewtonStep result{Vector::Zero(gradient.size())};
  double left = first;
  for (Long count = 0; count < mostProducts && left > tolerance * tolerance * first; ++count) {
    const Vector axis = direction.cwiseQuotient(units);
    const Vector product = hessian(axis).col(0).cwiseQuotient(units);
    const double curvature = direction.dot(product);
    if (curvature < -precision.closeEnough() * direction.squaredNorm())
      result.negativeAxis = axis / std::sqrt(-curvature);
    if (!(curvature > std::pow(precision.singular(), 2) * direction.squaredNorm())) break;
    result.step += left / curvature * axis;
    residual -= left / curvature * product;
    const double before = std::exchange(left, residual.squaredNorm());
    direction = residual + left / before * direction;
  }
  result.isSolved = left <= tolerance * tolerance * first;
  return result;
}

std::optional<Vector> negativeAxisOf(const LinearMap& hessian, const Vector& scales, const Precision& precision) {
  constexpr Long kMostProducts = 50;
  Random random(1);
  // A product has no part along the flat axes, on which the loss might rise by its higher powers.
  const Vector start = hessian(randomColumns(random, scales.size(), 1).cwiseQuotient(asScales(scales)));
  return conjugateGradients(hessian, scales, start, kMostProducts, precision.singular(), precision).negativeAxis;
}

}  // namespace sd::fitting
