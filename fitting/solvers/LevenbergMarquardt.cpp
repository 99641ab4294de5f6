#include "fitting/solvers/LevenbergMarquardt.h"

#include "libnd4j/Refuse.h"

namespace sd::fitting {
namespace {

Vector columnLengths(const Matrix& matrix) { return matrix.colwise().stableNorm().transpose(); }

/// The damped steps from one point. Along the singular vectors of the scaled Jacobian, each is a plain quotient.
class DampedSteps {
 public:
  struct Step {
    Vector move;
    /// In the scales.
    double length;
    /// By how much it promises to lower the loss.
    double gain;
  };

  DampedSteps(const Linearization& at, const Vector& scales, const Precision& precision)
      : at_(at), scales_(scales), precision_(precision) {}

  /// Gauss and Newton's step if it is short enough, and else the best one of about that length.
  Step within(double radius) {
    if (at_.inverse.size() > 0) {
      const Vector move = -(at_.inverse * at_.projection);
      const double length = move.cwiseProduct(scales_).stableNorm();
      if (length <= 1.1 * radius) return {move, length, at_.projection.squaredNorm()};
    }
    if (!svd_.has_value()) decompose();
    double damping = 0;
    // Newton's method on 1 / length, which is nearly straight, rises to the root from below (Hebden, 1973).
    for (int round = 0; round < 100 && alongs(damping).matrix().stableNorm() > 1.1 * radius; ++round) {
      const double length = alongs(damping).matrix().stableNorm();
      damping += (length / radius - 1) / ((alongs(damping) / length).square() / (values_.square() + damping)).sum();
    }
    const Eigen::ArrayXd along = alongs(damping);
    return {-svd_->right.lazyProduct(along.matrix()).cwiseQuotient(scales_), along.matrix().stableNorm(),
            (values_ * along * (2 * parts_ - values_ * along)).sum()};
  }

 private:
  void decompose() {
    values_ = svd_.emplace(at_.factor * scales_.cwiseInverse().asDiagonal()).values;
    // A direction that only rounding tells from nothing gets no step.
    const double rounding = 10 * precision_.epsilon * std::max(1.0, std::sqrt(static_cast<double>(values_.size())) / 2);
    const auto counts = values_ > rounding * values_.maxCoeff();
    parts_ = counts.select(svd_->left.transpose().lazyProduct(at_.projection).array(), 0);
    values_ = counts.select(values_, 1).eval();
  }

  Eigen::ArrayXd alongs(double damping) const { return parts_ / (values_ + damping / values_); }

  const Linearization& at_;
  const Vector& scales_;
  Precision precision_;
  std::optional<Svd> svd_;
  Eigen::ArrayXd values_;
  Eigen::ArrayXd parts_;
};

class TrustRegion {
 public:
  TrustRegion(const SumOfSquares& squares, const Search& search)
      : squares_(squares),
        search_(search),
        precision_(search.precision),
        point_(search.start),
        at_(squares.linearizeAt(point_)) {
    if (!at_.isFinite()) refuse(kNotFiniteAtStart);
  }

  Minimum run() {
    // The scales remember the longest that each column has been, which can hide one that has since shrunk by many
    // orders. So a search that stalls starts afresh, for as long as that helps.
    Stop stop = Stop::Stalled;
    for (double before = HUGE_VAL; stop == Stop::Stalled && at_.loss < before * (1 - precision_.closeEnough());) {
      before = at_.loss;
      stop = descend();
    }
    const bool hasEnded = stop == Stop::Converged || stop == Stop::Stalled;
    return {point_, at_.loss, iteration_, stop, hasEnded ? at_.firmness(precision_) : Firmness()};
  }

 private:
  Stop descend() {
    scales_ = asScales(columnLengths(at_.factor));
    // A first step may change the parameters by about a quarter of their size, since longer ones jump to plateaus. But
    // it must be long enough to show.
    const bool isFree = squares_.isLinear || reach() == 0;
    radius_ = isFree ? HUGE_VAL : std::max(reach() / 4, 100 * precision_.noise() * std::sqrt(at_.loss));
    for (double lastGain = HUGE_VAL; 2 * slopes().lpNorm<Eigen::Infinity>() > search_.gradientTolerance;) {
      scales_ = scales_.cwiseMax(columnLengths(at_.factor));
      DampedSteps steps(at_, scales_, precision_);
      const DampedSteps::Step full = steps.within(HUGE_VAL);
      // The gain is known far better than the loss, so the steps go on while it falls.
      if (full.gain <= (full.gain < lastGain ? precision_.closeEnough() * precision_.epsilon * at_.loss : noise()) ||
          full.length <= precision_.epsilon * reach())
        return isClose() ? Stop::Converged : Stop::Stalled;
      lastGain = full.gain;
      if (iteration_ >= search_.maxIterations) return Stop::IterationLimit;
      if (!advance(steps)) return isClose() ? Stop::Converged : Stop::Stalled;
      if (!search_.progress(++iteration_, at_.loss, point_)) return Stop::Callback;
    }
    return Stop::Converged;
  }

  double reach() const { return point_.cwiseProduct(scales_).stableNorm(); }
  Vector slopes() const { return at_.factor.transpose().lazyProduct(at_.projection); }

  /// What rounding may do to the loss. Small residuals are differences of terms that are about as large as what each
  /// parameter adds.
  double noise() const {
    const double terms = point_.cwiseProduct(columnLengths(at_.factor)).stableNorm();
    return precision_.noise() * at_.loss + precision_.epsilon * terms * std::sqrt(at_.loss);
  }

  /// Whether the residuals stand square on each column, or the step that is left is tiny. Here a column that has
  /// faded counts in full.
  bool isClose() const {
    const Vector lengths = asScales(columnLengths(at_.factor));
    const DampedSteps::Step full = DampedSteps(at_, lengths, precision_).within(HUGE_VAL);
    return slopes().cwiseQuotient(lengths).squaredNorm() <= precision_.noise() * at_.loss ||
           full.gain <= precision_.closeEnough() * at_.loss ||
           full.length <= precision_.closeEnough() * point_.cwiseProduct(lengths).stableNorm();
  }

  /// Shrinks the region until a step in it helps, and takes that. False if none does.
  bool advance(DampedSteps& steps) {
    constexpr int kMostTrials = 200;
    for (int trial = 0; trial < kMostTrials; ++trial) {
      const DampedSteps::Step step = steps.within(radius_);
      const Vector next = point_ + step.move;
      if (!(step.gain > 0) || !std::isfinite(step.length) || next == point_) return false;
      const double gain = at_.loss - squares_.lossAt(next);
      const bool isHidden = step.gain <= noise() && gain >= -noise();
      if (isHidden && step.gain < steps.within(HUGE_VAL).gain / 100) return false;
      const double share = isHidden ? 1 : gain / step.gain;
      radius_ = share > 0.75   ? std::max(radius_, 2 * step.length)
                : share > 0.25 ? radius_
                               : step.length / (share > -1 ? 2 : 4);
      if (!(share > 1e-4)) continue;
      if (Linearization there = squares_.linearizeAt(next); there.isFinite()) {
        point_ = next;
        at_ = std::move(there);
        return true;
      }
      radius_ = step.length / 4;
    }
    return false;
  }

  const SumOfSquares& squares_;
  const Search& search_;
  Precision precision_;
  Vector point_;
  Linearization at_;
  Long iteration_ = search_.iterationsBefore;
  /// The longest that each column has been.
  Vector scales_;
  double radius_ = 0;
};

}  // namespace

Linearization Linearization::ofColumns(Matrix columns) {
  const Eigen::Index size = columns.cols() - 1;
  const double loss = columns.col(size).squaredNorm();
  // Householder's reflections square the elements, which must neither overflow nor vanish.
  const Vector lengths = asScales(columnLengths(columns));
  columns.array().rowwise() /= lengths.transpose().array();
  const Matrix triangle = triangleOf(columns) * lengths.asDiagonal();
  return {loss, triangle.topLeftCorner(size, size), triangle.col(size).head(size)};
}

Linearization Linearization::ofProducts(const Curvature& gram, const Vector& slopes, double loss) {
  // A column of zeros stays one.
  return {gram.isFinite ? loss : NAN, gram.factor * gram.scales.cwiseSign().asDiagonal(),
          gram.axes.transpose().lazyProduct(slopes), gram.isFinite && gram.isWellConditioned ? gram.axes : Matrix()};
}

Firmness Linearization::firmness(const Precision& precision) const {
  const Vector lengths = columnLengths(factor);
  Matrix root = inverse;
  bool isRegular = true;
  if (root.size() == 0) {
    const Svd svd(factor * asScales(lengths).cwiseInverse().asDiagonal());
    const double least = precision.singular() * std::max(1.0, svd.values.maxCoeff());
    isRegular = svd.values.minCoeff() > least;
    root = asScales(lengths).cwiseInverse().asDiagonal() * svd.right *
           svd.values.cwiseMax(least).cwiseInverse().asDiagonal();
  }
  Matrix inverseHessian = productOf(root, root.transpose()) / 2;
  isRegular = isRegular && inverseHessian.allFinite();
  return {lengths * M_SQRT2, std::move(inverseHessian), isRegular};
}

Minimum levenbergMarquardt(const SumOfSquares& squares, const Search& search) {
  return TrustRegion(squares, search).run();
}

}  // namespace sd::fitting
