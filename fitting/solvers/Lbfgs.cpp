#include "fitting/solvers/Lbfgs.h"

#include <algorithm>
#include <deque>

#include "libnd4j/Refuse.h"

namespace sd::fitting {
namespace {

bool isFinite(const Sample& sample) { return std::isfinite(sample.loss) && sample.gradient.allFinite(); }

/// An estimate of the inverse Hessian: a first guess, corrected by the last steps.
class InverseHessian {
 public:
  /// The steps take at most about 16 MiB, unless ten of them take more.
  explicit InverseHessian(Eigen::Index size) : room_(std::clamp<size_t>((1 << 20) / size, 10, 200)) {}

  bool knowsCurvature() const { return axes_.has_value() || diagonal_.size() > 0; }

  /// A length in which each parameter counts by its curvature.
  double lengthOf(const Vector& move) const {
    const Vector diagonal = axes_.has_value() ? Vector(axes_->rowwise().squaredNorm()) : diagonal_;
    return move.cwiseQuotient(diagonal.cwiseSqrt()).stableNorm();
  }

  void restart(std::optional<Matrix> axes) {
    steps_.clear();
    axes_ = std::move(axes);
  }

  /// Only a step that shows the loss to be convex keeps the next one pointing downhill.
  void add(const Sample& from, const Sample& to) {
    Step step{to.point - from.point, to.gradient - from.gradient};
    step.curvature = step.move.dot(step.change);
    if (!std::isnormal(step.curvature) || step.curvature < 0) return;
    updateDiagonal(step);
    steps_.push_front(std::move(step));
    if (steps_.size() > room_) steps_.pop_back();
  }

  /// By the two-loop recursion. With nothing known, the step is about as long as the point.
  Vector stepFrom(const Sample& at) const {
    if (!knowsCurvature()) return at.gradient.stableNormalized() * -std::max(1.0, at.point.stableNorm() / 10);
    Vector result = -at.gradient;
    std::vector<double> weights;
    for (const Step& step : steps_)
      result -= weights.emplace_back(step.move.dot(result) / step.curvature) * step.change;
    result = axes_.has_value() ? Vector(axes_->lazyProduct(Vector(axes_->transpose().lazyProduct(result))))
                               : Vector(diagonal_.cwiseProduct(result));
    for (size_t i = steps_.size(); i-- > 0;)
      result += (weights[i] - steps_[i].change.dot(result) / steps_[i].curvature) * steps_[i].move;
    return result;
  }

 private:
  struct Step {
    Vector move;
    Vector change;
    double curvature = 0;
  };

  /// The diagonal of the BFGS update, after scaling to the step (Gilbert and Lemarechal, 1989). It learns each
  /// parameter's unit.
  void updateDiagonal(const Step& step) {
    Eigen::ArrayXd scaled = diagonal_.size() > 0 ? diagonal_ : Vector::Ones(step.move.size());
    scaled *= step.curvature / (scaled * step.change.array().square()).sum();
    const Eigen::ArrayXd shares = step.move.array().square() / scaled;
    const Eigen::ArrayXd updated =
        ((1 - shares / shares.sum()) / scaled + step.change.array().square() / step.curvature).inverse();
    if (scaled.allFinite() && scaled.minCoeff() > 0)
      diagonal_ = (updated.isFinite() && updated > 0).select(updated, scaled);
    if (!knowsCurvature()) diagonal_ = Vector::Ones(step.move.size());
  }

  size_t room_;
  /// The first guess, as A A^T. Multiplied out, it would lose an axis whose curvature is 1 / epsilon times another's.
  std::optional<Matrix> axes_;
  Vector diagonal_;
  /// The newest comes first.
  std::deque<Step> steps_;
};

struct LineResult {
  std::optional<Sample> sample;
  /// Whether the loss was seen to turn up again, rather than to fall for ever or to leave its domain.
  bool hasBottom = false;
};

/// Looks for the weak Wolfe conditions, which a kink can meet too. Where rounding hides the loss's fall, the slope
/// vouches for it (Hager and Zhang, 2005).
LineResult searchLine(const Loss& loss, const Sample& from, const Vector& step, const Precision& precision) {
  constexpr int kMostTrials = 60;
  constexpr double kEnoughFall = 1e-4;
  constexpr double kFlatEnough = 0.9;
  struct End {
    double size;
    double loss;
    double slope;
  };
  const double slope = from.gradient.dot(step);
  End low{0, from.loss, slope};
  End high{HUGE_VAL, HUGE_VAL, 0};
  LineResult result;
  // A leap could land on a plateau, where the loss is lower and all slopes have vanished. But a trial must promise a
  // fall that rounding cannot hide, or it would pass for too long.
  const double visible = precision.closeEnough() * std::abs(from.loss / slope);
  double size = std::min(1.0, std::max(visible, std::max(1.0, from.point.stableNorm()) / step.stableNorm()));
  for (int trial = 0; trial < kMostTrials && slope < 0 && std::isfinite(slope); ++trial) {
    Sample next = loss.sampleAt(from.point + size * step);
    const End end{size, isFinite(next) && next.point.allFinite() ? next.loss : HUGE_VAL, next.gradient.dot(step)};
    const bool isLevel = end.loss <= from.loss + precision.noise() * std::abs(from.loss);
    const bool falls =
        end.loss <= from.loss + kEnoughFall * size * slope || (isLevel && end.slope <= -kFlatEnough * slope);
    if (!falls || std::isinf(end.loss)) {
      high = end;
      result.hasBottom = std::isfinite(end.loss);
    } else if (end.slope >= kFlatEnough * slope) {
      return {std::move(next), true};
    } else {
      low = end;
      result.sample = std::move(next);
    }
    const double width = high.size - low.size;
    if (width * -slope <= precision.epsilon * std::abs(from.loss)) break;
    // The bottom of the parabola through both ends.
    const double share = -low.slope * width / (2 * (high.loss - low.loss - low.slope * width));
    size = std::isinf(width) ? size * 8 : low.size + width * (share > 0.1 ? std::min(share, 0.5) : 0.1);
  }
  return result;
}

/// A root of the inverse of the Hessian's absolute value. A nearly flat axis counts in full only if the slope along it
/// is more than rounding, lest the steps wander along it.
std::optional<Matrix> axesForSteps(const Curvature& hessian, const Sample& at, const Precision& precision) {
  if (!hessian.isFinite || hessian.scales.minCoeff() == 0) return std::nullopt;
  Matrix axes = hessian.axes;
  for (auto axis : axes.colwise()) {
    const double length = axis.cwiseProduct(hessian.scales).norm();
    if (std::abs(axis.dot(at.gradient)) <= 30 * precision.epsilon * std::sqrt(std::abs(at.loss)) * length)
      axis /= std::max(1.0, length);
  }
  return std::isfinite(axes.squaredNorm()) ? std::optional(axes) : std::nullopt;
}

/// A lower point along an axis on which the loss curves down, if there is one.
std::optional<Sample> belowSaddle(const Loss& loss, const Curvature& hessian, const Sample& at,
                                  const Precision& precision) {
  constexpr int kMostTrials = 12;
  if (!hessian.isFinite || !hessian.isNegative.any()) return std::nullopt;
  const Vector lengths = (hessian.scales.asDiagonal() * hessian.axes).colwise().norm().transpose();
  Eigen::Index steepest = 0;
  const double length = Vector(hessian.isNegative.select(lengths, HUGE_VAL)).minCoeff(&steepest);
  if (length * length * precision.closeEnough() > 1) return std::nullopt;
  // The loss falls by about half the square of the size.
  double size = at.loss == 0 ? 1 : std::sqrt(std::abs(at.loss));
  for (int trial = 0; trial < kMostTrials; ++trial, size /= -3) {
    Sample next = loss.sampleAt(at.point + size * hessian.axes.col(steepest));
    if (isFinite(next) && next.loss < at.loss - precision.closeEnough() * std::abs(at.loss)) return next;
  }
  return std::nullopt;
}

class Descent {
 public:
  Descent(const Loss& loss, const Search& search)
      : loss_(loss),
        search_(search),
        precision_(search.precision),
        at_(loss.sampleAt(search.start)),
        lowest_(at_.loss),
        inverse_(search.start.size()) {
    if (!isFinite(at_)) refuse(kNotFiniteAtStart);
  }

  Minimum run() {
    std::optional<Stop> stop;
    while (!stop.has_value()) {
      stop = descend();
      if (stop != Stop::Converged || search_.gradientTolerance > 0 || !loss_.hessianAt) break;
      if (!hessian_.has_value()) hessian_ = loss_.hessianAt(at_.point);
      std::optional<Sample> lower = belowSaddle(loss_, *hessian_, at_, precision_);
      if (!lower.has_value()) break;
      inverse_ = InverseHessian(at_.point.size());
      hessian_.reset();
      stop = iteration_ >= search_.maxIterations ? std::optional(Stop::IterationLimit) : moveTo(std::move(*lower));
    }
    return {at_.point, at_.loss, iteration_, *stop};
  }

 private:
  /// It ends only when it is idle right after a restart too.
  Stop descend() {
    // By then, the gradients have cost about as much as a Hessian.
    const Long period = loss_.hessianAt ? 3 * at_.point.size() + 20 : search_.maxIterations;
    const int patience = loss_.hessianAt ? 1 : 5;
    Long sinceRestart = 0;
    int idle = 0;
    bool isRetrying = false;
    while (at_.gradient.lpNorm<Eigen::Infinity>() > search_.gradientTolerance) {
      if (iteration_ >= search_.maxIterations) return Stop::IterationLimit;
      const Vector step = inverse_.stepFrom(at_);
      const bool isClose =
          isSmall(step, precision_.closeEnough()) ||
          (inverse_.knowsCurvature() && -at_.gradient.dot(step) <= precision_.closeEnough() * std::abs(at_.loss));
      LineResult line = searchLine(loss_, at_, step, precision_);
      if (line.sample.has_value() && line.sample->point != at_.point) {
        inverse_.add(at_, *line.sample);
        const bool gains = lowest_ - line.sample->loss > precision_.epsilon * std::abs(lowest_);
        idle = gains && !isSmall(line.sample->point - at_.point, precision_.epsilon) ? 0 : idle + 1;
        if (idle == 0) hessian_.reset();
        if (const std::optional<Stop> stop = moveTo(std::move(*line.sample))) return *stop;
      } else {
        idle = patience;
      }
      if (idle >= patience && isRetrying) return isClose && line.hasBottom ? Stop::Converged : Stop::Stalled;
      isRetrying = idle > 0 && (isRetrying || idle >= patience);
      if (idle < patience && ++sinceRestart < period) continue;
      restart(idle >= patience);
      sinceRestart = idle = 0;
    }
    return Stop::Converged;
  }

  bool isSmall(const Vector& move, double share) const {
    return inverse_.knowsCurvature() && inverse_.lengthOf(move) <= share * inverse_.lengthOf(at_.point);
  }

  std::optional<Stop> moveTo(Sample next) {
    at_ = std::move(next);
    lowest_ = std::min(lowest_, at_.loss);
    return search_.progress(++iteration_, at_.loss, at_.point) ? std::nullopt : std::optional(Stop::Callback);
  }

  void restart(bool evenWithoutHessian) {
    if (loss_.hessianAt) hessian_ = loss_.hessianAt(at_.point);
    const std::optional<Matrix> axes = hessian_.has_value() ? axesForSteps(*hessian_, at_, precision_) : std::nullopt;
    if (axes.has_value() || evenWithoutHessian) inverse_.restart(axes);
  }

  const Loss& loss_;
  const Search& search_;
  Precision precision_;
  Sample at_;
  double lowest_;
  Long iteration_ = search_.iterationsBefore;
  InverseHessian inverse_;
  /// Until a step gains anything.
  std::optional<Curvature> hessian_;
};

}  // namespace

Minimum lbfgs(const Loss& loss, const Search& search) { return Descent(loss, search).run(); }

}  // namespace sd::fitting
