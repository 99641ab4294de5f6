#include "fitting/solvers/Kinks.h"

#include "fitting/solvers/Factorizations.h"

namespace sd::fitting {
namespace {

/// The point of a convex hull that is nearest to 0, and the corners that it lies between (Wolfe, 1976).
class NearestPoint {
 public:
  explicit NearestPoint(const Vector& first) : corners_(first), shares_(Vector::Ones(1)) {}

  Vector point() const { return corners_ * shares_; }

  void add(const Vector& corner) {
    corners_.conservativeResize(Eigen::NoChange, corners_.cols() + 1);
    corners_.rightCols(1) = corner;
    shares_.conservativeResizeLike(Vector::Zero(corners_.cols()));
    // The shares move towards those of the nearest point in the corners' plane, until one reaches 0 and drops out.
    for (Vector best = sharesInPlane(); best.allFinite(); best = sharesInPlane()) {
      if (best.minCoeff() >= 0) {
        shares_ = best;
        return;
      }
      Eigen::Index leaving = 0;
      const Eigen::ArrayXd ways = (best.array() < 0).select(shares_.array() / (shares_ - best).array(), HUGE_VAL);
      shares_ += ways.minCoeff(&leaving) * (best - shares_);
      const Eigen::Index last = shares_.size() - 1;
      corners_.col(leaving) = corners_.col(last);
      shares_[leaving] = shares_[last];
      corners_.conservativeResize(Eigen::NoChange, last);
      shares_.conservativeResize(last);
    }
  }

 private:
  Vector sharesInPlane() const {
    const Eigen::Index others = corners_.cols() - 1;
    Matrix columns = corners_;
    columns.leftCols(others).colwise() -= corners_.col(others);
    const Matrix triangle = triangleOf(columns);
    Vector shares(others + 1);
    shares.head(others) =
        -triangle.topLeftCorner(others, others).triangularView<Eigen::Upper>().solve(triangle.col(others).head(others));
    shares[others] = 1 - shares.head(others).sum();
    return shares;
  }

  Matrix corners_;
  Vector shares_;
};

}  // namespace

Kink examineKink(const Loss& loss, const Sample& at, const Vector& slopes, const Precision& precision) {
  // The work grows with the fourth power of the size.
  constexpr Eigen::Index kMostParameters = 100;
  const Eigen::Index size = at.point.size();
  const Vector scales = asScales(slopes);
  const double rounding = precision.noise() * at.point.cwiseProduct(scales).stableNorm();
  const double radius = std::max(10 * precision.closeEnough() * std::abs(at.loss), rounding);
  NearestPoint nearest(at.gradient.cwiseQuotient(scales));
  for (Eigen::Index round = 0; round < 10 * size + 20 && size <= kMostParameters; ++round) {
    const Vector mean = nearest.point();
    if (mean.norm() <= precision.singular()) return {true};
    const Vector step = -radius * mean.normalized().cwiseQuotient(scales);
    const Sample beyond = loss.sampleAt(at.point + step);
    if (!beyond.isFinite()) break;
    const Vector gradient = beyond.gradient.cwiseQuotient(scales);
    if (gradient.dot(mean) >= 0.9 * mean.squaredNorm()) return {false, step};
    nearest.add(gradient);
  }
  return {};
}

}  // namespace sd::fitting
