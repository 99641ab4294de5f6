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
      : scales_(scales), svd_(at.factor * scales.cwiseInverse().asDiagonal()), values_(svd_.values) {
    // A direction that only rounding tells from nothing gets no step.
    const auto counts = values_ > 10 * precision.epsilon * values_[0];
    parts_ = counts.select(svd_.left.transpose().lazyProduct(at.projection).array(), 0);
    values_ = counts.select(values_, 1).eval();
  }

  /// Gauss and Newton's step if it is short enough, and else the best one of about that length.
  Step within(double radius) const {
    double damping = 0;
    // Newton's method on 1 / length, which is nearly straight, rises to the root from below (Hebden, 1973).
    for (int round = 0; round < 100 && alongs(damping).matrix().stableNorm() > 1.1 * radius; ++round) {
      const double length = alongs(damping).matrix().stableNorm();
      damping += (length / radius - 1) / ((alongs(damping) / length).square() / (values_.square() + damping)).sum();
    }
    const Eigen::ArrayXd along = alongs(damping);
    return {-svd_.right.lazyProduct(along.matrix()).cwiseQuotient(scales_), along.matrix().stableNorm(),
            (values_ * along * (2 * parts_ - values_ * along)).sum()};
  }

 private:
  Eigen::ArrayXd alongs(double damping) const { return parts_ / (values_ + damping / values_); }

  const Vector& scales_;
  Svd svd_;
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
    scales_ = asScales(columnLengths(at_.factor));
    // A first step may change the parameters by about their own size, since longer ones jump to plateaus. But it must
    // be long enough to show.
    radius_ = reach() > 0 ? std::max(reach(), 100 * precision_.noise() * std::sqrt(at_.loss)) : HUGE_VAL;
  }

  Minimum run() {
    Long iteration = search_.iterationsBefore;
    const auto ending = [&](Stop stop) { return Minimum{point_, at_.loss, iteration, stop}; };
    for (double lastGain = HUGE_VAL; 2 * slopes().lpNorm<Eigen::Infinity>() > search_.gradientTolerance;) {
      scales_ = scales_.cwiseMax(columnLengths(at_.factor));
      const DampedSteps steps(at_, scales_, precision_);
      const DampedSteps::Step full = steps.within(HUGE_VAL);
      // The gain is known far better than the loss, so the steps go on while it falls.
      if (full.gain <= (full.gain < lastGain ? precision_.closeEnough() * precision_.epsilon * at_.loss : noise()) ||
          full.length <= precision_.epsilon * reach())
        return ending(isClose() ? Stop::Converged : Stop::Stalled);
      lastGain = full.gain;
      if (iteration >= search_.maxIterations) return ending(Stop::IterationLimit);
      if (!advance(steps)) return ending(isClose() ? Stop::Converged : Stop::Stalled);
      if (!search_.progress(++iteration, at_.loss, point_)) return ending(Stop::Callback);
    }
    return ending(Stop::Converged);
  }

 private:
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
  bool advance(const DampedSteps& steps) {
    for (;;) {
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
  }

  const SumOfSquares& squares_;
  const Search& search_;
  Precision precision_;
  Vector point_;
  Linearization at_;
  /// The longest that each column has been.
  Vector scales_;
  double radius_;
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
          gram.axes.transpose().lazyProduct(slopes)};
}

std::optional<Matrix> Linearization::inverseGram(const Precision& precision) const {
  const Vector lengths = asScales(columnLengths(factor));
  const Svd svd(factor * lengths.cwiseInverse().asDiagonal());
  if (!(svd.values.minCoeff() > precision.singular() * svd.values[0])) return std::nullopt;
  const Matrix root = lengths.cwiseInverse().asDiagonal() * svd.right * svd.values.cwiseInverse().asDiagonal();
  const Matrix inverse = root.lazyProduct(root.transpose());
  return inverse.allFinite() ? std::optional(inverse) : std::nullopt;
}

Minimum levenbergMarquardt(const SumOfSquares& squares, const Search& search) {
  return TrustRegion(squares, search).run();
}

}  // namespace sd::fitting
