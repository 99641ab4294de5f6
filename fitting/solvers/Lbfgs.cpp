#include "fitting/solvers/Lbfgs.h"

#include <algorithm>
#include <deque>

#include "fitting/solvers/Factorizations.h"
#include "fitting/solvers/Kinks.h"
#include "fitting/solvers/Krylov.h"
#include "fitting/solvers/LineSearch.h"
#include "libnd4j/Refuse.h"

namespace sd::fitting {
namespace {

/// An estimate of the inverse Hessian: a first guess, corrected by the last steps.
class InverseHessian {
 public:
  /// The steps take at most about 16 MiB, unless ten of them take more.
  explicit InverseHessian(Vector diagonal)
      : room_(std::clamp<size_t>((1 << 20) / diagonal.size(), 10, 200)), diagonal_(std::move(diagonal)) {}

  /// Whether it has seen the loss curve up. Until then, the length of its steps is only a guess.
  bool knowsCurvature() const { return knowsCurvature_; }

  /// A length in which each parameter counts by its curvature.
  double lengthOf(const Vector& move) const {
    const Vector diagonal = axes_.has_value() ? Vector(axes_->rowwise().squaredNorm()) : diagonal_;
    return move.cwiseQuotient(diagonal.cwiseSqrt()).stableNorm();
  }

  void restart(std::optional<Matrix> axes) {
    steps_.clear();
    axes_ = std::move(axes);
    knowsCurvature_ = knowsCurvature_ || axes_.has_value();
  }

  /// Only a step that shows the loss to be convex keeps the next one pointing downhill.
  void add(const Sample& from, const Sample& to) {
    Step step{to.point - from.point, to.gradient - from.gradient};
    step.curvature = step.move.dot(step.change);
    if (!std::isnormal(step.curvature) || step.curvature < 0) return;
    knowsCurvature_ = true;
    updateDiagonal(step);
    steps_.push_front(std::move(step));
    if (steps_.size() > room_) steps_.pop_back();
  }

  /// By the two-loop recursion.
  Vector stepFrom(const Sample& at) const {
    Vector result = -at.gradient;
    std::vector<double> weights;
    for (const Step& step : steps_)
      result -= weights.emplace_back(step.move.dot(result) / step.curvature) * step.change;
    result = axes_.has_value() ? Vector(*axes_ * Vector(axes_->transpose() * result))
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

  /// The diagonal of the BFGS update, after scaling to the step (Gilbert and Lemarechal, 1989).
  void updateDiagonal(const Step& step) {
    Eigen::ArrayXd scaled = diagonal_;
    scaled *= step.curvature / (scaled * step.change.array().square()).sum();
    const Eigen::ArrayXd shares = step.move.array().square() / scaled;
    const Eigen::ArrayXd updated =
        ((1 - shares / shares.sum()) / scaled + step.change.array().square() / step.curvature).inverse();
    if (scaled.allFinite() && scaled.minCoeff() > 0)
      diagonal_ = (updated.isFinite() && updated > 0).select(updated, scaled);
  }

  size_t room_;
  bool knowsCurvature_ = false;
  /// The first guess, as A A^T. Multiplied out, it would lose an axis whose curvature is 1 / epsilon times another's.
  std::optional<Matrix> axes_;
  Vector diagonal_;
  /// The newest comes first.
  std::deque<Step> steps_;
};

/// A diagonal inverse Hessian whose steps do not depend on the parameters' units. No step that it gives changes a
/// parameter by more than its own size. One that starts at 0 has no size, and goes by its curvature, or else its slope.
Vector firstDiagonal(const Sample& at, const Vector& scales) {
  const double loss = at.loss == 0 ? 1 : std::abs(at.loss);
  Vector diagonal(at.point.size());
  for (Eigen::Index i = 0; i < diagonal.size(); ++i) {
    const double size = std::abs(at.point[i]);
    const double slope = std::abs(at.gradient[i]);
    const double measured = std::isfinite(scales[i]) ? scales[i] * scales[i] : 0;
    double curvature = size > 0 ? std::max(measured, slope / size) : measured > 0 ? measured : slope * slope / loss;
    if (!std::isnormal(curvature)) curvature = loss / (size * size);
    diagonal[i] = std::isnormal(1 / curvature) ? 1 / curvature : 1;
  }
  return diagonal;
}

/// A root of the inverse of the Hessian's absolute value. A nearly flat axis counts in full only if the slope along it
/// is more than rounding, lest the steps wander along it.
std::optional<Matrix> axesForSteps(const Curvature& hessian, const Sample& at, const Precision& precision) {
  // A parameter with a slope and no curvature has no Newton step.
  if (!hessian.isFinite || (hessian.scales.array() == 0 && at.gradient.array() != 0).any()) return std::nullopt;
  Matrix axes = hessian.axes;
  for (auto axis : axes.colwise()) {
    const double length = axis.cwiseProduct(asScales(hessian.scales)).norm();
    if (std::abs(axis.dot(at.gradient)) <= 30 * precision.epsilon * std::sqrt(std::abs(at.loss)) * length)
      axis /= std::max(1.0, length);
  }
  return std::isfinite(axes.squaredNorm()) ? std::optional(axes) : std::nullopt;
}

Sample firstSample(const Loss& loss, const Vector& start) {
  Sample first = loss.sampleAt(start);
  if (!first.isFinite()) refuse(kNotFiniteAtStart);
  return first;
}

class Descent {
 public:
  Descent(const Loss& loss, const Search& search, bool factorsHessian)
      : loss_(loss),
        search_(search),
        precision_(search.precision),
        factorsHessian_(factorsHessian),
        at_(firstSample(loss, search.start)),
        lowest_(at_.loss),
        sizes_(search.start.cwiseAbs()),
        slopes_(at_.gradient.cwiseAbs()),
        inverse_(Vector::Ones(size())) {}

  Minimum run() {
    std::optional<Stop> stop;
    while (!stop.has_value()) {
      if (iteration_ < search_.maxIterations) inverse_ = InverseHessian(firstDiagonal(at_, scales()));
      stop = descend();
      if (stop != Stop::Converged || search_.gradientTolerance > 0) break;
      std::optional<Sample> lower = belowSaddle();
      if (!lower.has_value()) break;
      stop = iteration_ >= search_.maxIterations ? std::optional(Stop::IterationLimit) : moveTo(std::move(*lower));
      hessian_.reset();
    }
    Minimum minimum{at_.point, at_.loss, iteration_, *stop};
    if (stop != Stop::Converged && stop != Stop::Stalled) return minimum;
    // The last idle steps matter only to a Hessian that is nearly singular.
    if (hessian_.has_value() && hessian_->condition > 1e4) hessian_.reset();
    minimum.firmness = factorsHessian_ ? hessian().firmness(precision_) : Firmness{scales()};
    return minimum;
  }

 private:
  /// What consulting the Hessian has given.
  struct Restart {
    /// Whether the next step is Newton's, whose length shows how far the minimum is.
    bool isNewtons = false;
    /// That step, unless the inverse Hessian will give it.
    std::optional<Vector> step = {};
    /// Whether such a step is cheap enough to take again, for as long as it keeps its promise.
    bool repeats = false;
  };

  Eigen::Index size() const { return at_.point.size(); }
  Vector scales() const { return scalesOf(loss_.hessianAt(at_.point), size()); }

  const Curvature& hessian() {
    if (!hessian_.has_value()) hessian_.emplace(size(), loss_.hessianAt(at_.point), precision_);
    return *hessian_;
  }

  /// Ends only when a step gains nothing right after a restart too.
  Stop descend() {
    // Restarts cost about as much as the gradients between them, or less.
    Long period = 20 + size() / 8;
    Long sinceRestart = 0;
    bool isRetrying = false;
    bool leftKink = false;
    Restart last;
    while (at_.gradient.lpNorm<Eigen::Infinity>() > search_.gradientTolerance) {
      if (iteration_ >= search_.maxIterations) return Stop::IterationLimit;
      const Vector step = last.step.has_value() ? *std::exchange(last.step, std::nullopt) : inverse_.stepFrom(at_);
      const double promise = -at_.gradient.dot(step);
      const bool isClose = isSmall(step, precision_.closeEnough()) ||
                           (inverse_.knowsCurvature() && promise <= precision_.closeEnough() * std::abs(at_.loss));
      LineResult line = searchLine(loss_, at_, step, shareWithinSizes(step), precision_);
      bool isIdle = true;
      if (line.sample.has_value() && line.sample->point != at_.point) {
        inverse_.add(at_, *line.sample);
        const double gain = lowest_ - line.sample->loss;
        isIdle = gain <= precision_.epsilon * std::abs(lowest_) ||
                 isSmall(line.sample->point - at_.point, precision_.epsilon);
        last.repeats = last.repeats && gain > promise / 10;
        if (!isIdle && !(isRetrying && gain <= precision_.noise() * std::abs(lowest_))) hessian_.reset();
        if (const std::optional<Stop> stop = moveTo(std::move(*line.sample))) return *stop;
      }
      if (isIdle && isRetrying) {
        if (last.isNewtons) return isClose && line.hasBottom ? Stop::Converged : Stop::Stalled;
        Kink kink = leftKink ? Kink() : examineKink(loss_, at_, slopes_, precision_);
        if (!kink.step.has_value()) return kink.isMinimum ? Stop::Converged : Stop::Stalled;
        last.step = std::move(kink.step);
        leftKink = true;
        continue;
      }
      leftKink = false;
      isRetrying = isIdle;
      if (!isIdle && !last.repeats && ++sinceRestart < period) continue;
      last = factorsHessian_ ? restartByFactors(isIdle) : restartByProducts(isIdle, period);
      if (!isIdle && !last.repeats) period = std::min<Long>(2 * period, 3 * size() + 20);
      sinceRestart = 0;
    }
    return Stop::Converged;
  }

  bool isSmall(const Vector& move, double share) const {
    return inverse_.knowsCurvature() && inverse_.lengthOf(move) <= share * inverse_.lengthOf(at_.point);
  }

  /// The share of a step that changes no parameter by more than half its size. A longer leap could land on a plateau.
  double shareWithinSizes(const Vector& step) const {
    return 0.5 / (sizes_.array() > 0).select(step.array().abs() / sizes_.array(), 0).maxCoeff();
  }

  std::optional<Stop> moveTo(Sample next) {
    at_ = std::move(next);
    lowest_ = std::min(lowest_, at_.loss);
    sizes_ = (sizes_.array() > 0).select(sizes_.cwiseMax(at_.point.cwiseAbs()), 0);
    slopes_ = slopes_.cwiseMax(at_.gradient.cwiseAbs());
    return search_.progress(++iteration_, at_.loss, at_.point) ? std::nullopt : std::optional(Stop::Callback);
  }

  Restart restartByFactors(bool isIdle) {
    const std::optional<Matrix> axes = axesForSteps(hessian(), at_, precision_);
    if (axes.has_value() || isIdle) inverse_.restart(axes);
    return {axes.has_value()};
  }

  Restart restartByProducts(bool isIdle, Long period) {
    constexpr Long kMostProducts = 5000;
    // The last step must be exact, since a soft axis shows only once the stiff ones are solved.
    NewtonStep newton = conjugateGradients(loss_.hessianAt(at_.point), scales(), at_.gradient,
                                           std::min<Long>(isIdle ? 4 * size() : period, kMostProducts),
                                           isIdle ? precision_.singular() : 1e-2, precision_);
    if (isIdle) inverse_.restart(std::nullopt);
    if (!(at_.gradient.dot(newton.step) < 0)) return {};
    return {true, std::move(newton.step), newton.isSolved};
  }

  /// A lower point along an axis on which the loss curves down, if there is one.
  std::optional<Sample> belowSaddle() {
    constexpr int kMostTrials = 12;
    const std::optional<Vector> axis =
        factorsHessian_ ? hessian().negativeAxis : negativeAxisOf(loss_.hessianAt(at_.point), scales(), precision_);
    // The loss falls by about half the square of the length.
    double length = at_.loss == 0 ? 1 : std::sqrt(std::abs(at_.loss));
    for (int trial = 0; axis.has_value() && trial < kMostTrials; ++trial, length /= -3) {
      Sample next = loss_.sampleAt(at_.point + length * *axis);
      if (next.isFinite() && next.loss < at_.loss - precision_.closeEnough() * std::abs(at_.loss)) return next;
    }
    return std::nullopt;
  }

  const Loss& loss_;
  const Search& search_;
  Precision precision_;
  bool factorsHessian_;
  Sample at_;
  double lowest_;
  /// The largest that each parameter has been, or 0 if it started there.
  Vector sizes_;
  /// The largest that each component of the gradient has been.
  Vector slopes_;
  Long iteration_ = search_.iterationsBefore;
  InverseHessian inverse_;
  /// Kept until a step gains anything.
  std::optional<Curvature> hessian_;
};

}  // namespace

Minimum lbfgs(const Loss& loss, const Search& search, bool factorsHessian) {
  return Descent(loss, search, factorsHessian).run();
}

}  // namespace sd::fitting
