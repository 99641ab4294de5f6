#include "fitting/solvers/Lbfgs.h"

#include <algorithm>
#include <deque>

#include "fitting/solvers/Factorizations.h"
#include "libnd4j/Refuse.h"

namespace sd::fitting {
namespace {

bool isFinite(const Sample& sample) { return std::isfinite(sample.loss) && sample.gradient.allFinite(); }

/// An estimate of the inverse Hessian: a first guess, corrected by the last steps.
class InverseHessian {
 public:
  /// The steps take at most about 16 MiB, unless ten of them take more.
  explicit InverseHessian(Eigen::Index size) : room_(std::clamp<size_t>((1 << 20) / size, 10, 200)) {}

  bool knowsCurvature() const { return exact_.has_value() || diagonal_.size() > 0; }

  /// A length in which each parameter counts by its curvature.
  double lengthOf(const Vector& move) const {
    return move.cwiseQuotient((exact_.has_value() ? Vector(exact_->diagonal()) : diagonal_).cwiseSqrt()).stableNorm();
  }

  void restart(std::optional<Matrix> exact) {
    steps_.clear();
    exact_ = std::move(exact);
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
    result = exact_.has_value() ? Vector(exact_->lazyProduct(result)) : Vector(diagonal_.cwiseProduct(result));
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
  std::optional<Matrix> exact_;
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
  // A leap could land on a plateau, where the loss is lower and all slopes have vanished.
  double size = std::min(1.0, std::max(1.0, from.point.stableNorm()) / step.stableNorm());
  for (int trial = 0; trial < kMostTrials && slope < 0; ++trial) {
    Sample next = loss.sampleAt(from.point + size * step);
    const End end{size, isFinite(next) && next.point.allFinite() ? next.loss : HUGE_VAL, next.gradient.dot(step)};
    const bool isLevel = end.loss <= from.loss + precision.noise() * std::abs(from.loss);
    if (end.loss > from.loss + kEnoughFall * size * slope && !(isLevel && end.slope <= -kFlatEnough * slope)) {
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

}  // namespace

Minimum lbfgs(const Loss& loss, const Search& search) {
  Sample at = loss.sampleAt(search.start);
  if (!isFinite(at)) refuse(kNotFiniteAtStart);
  const Precision& precision = search.precision;
  // By then, the gradients have cost about as much as a Hessian.
  const Long period = loss.hessianAt ? 3 * at.point.size() + 20 : search.maxIterations;
  const int patience = loss.hessianAt ? 1 : 5;
  InverseHessian inverse(at.point.size());
  Long iteration = 0;
  Long sinceRestart = 0;
  double lowest = at.loss;
  int idle = 0;
  bool isRetrying = false;
  const auto ending = [&](Stop stop) { return Minimum{at.point, at.loss, iteration, stop}; };
  while (at.gradient.lpNorm<Eigen::Infinity>() > search.gradientTolerance) {
    if (iteration >= search.maxIterations) return ending(Stop::IterationLimit);
    const Vector step = inverse.stepFrom(at);
    const bool isClose =
        inverse.knowsCurvature() && (-at.gradient.dot(step) <= precision.closeEnough() * std::abs(at.loss) ||
                                     inverse.lengthOf(step) <= precision.closeEnough() * inverse.lengthOf(at.point));
    LineResult line = searchLine(loss, at, step, precision);
    const bool moves = line.sample.has_value() && line.sample->point != at.point;
    const bool gains = moves && lowest - line.sample->loss > precision.epsilon * std::abs(lowest);
    if (moves) {
      inverse.add(at, *line.sample);
      const bool isTiny = inverse.knowsCurvature() && inverse.lengthOf(line.sample->point - at.point) <=
                                                          precision.epsilon * inverse.lengthOf(at.point);
      idle = gains && !isTiny ? 0 : idle + 1;
      at = std::move(*line.sample);
      lowest = std::min(lowest, at.loss);
      if (!search.progress(++iteration, at.loss, at.point)) return ending(Stop::Callback);
    } else {
      idle = patience;
    }
    if (idle >= patience && isRetrying) return ending(isClose && line.hasBottom ? Stop::Converged : Stop::Stalled);
    isRetrying = idle > 0 && (isRetrying || idle >= patience);
    if (idle < patience && ++sinceRestart < period) continue;
    const std::optional<Matrix> exact =
        loss.hessianAt ? absoluteInverse(loss.hessianAt(at.point), precision.singular()) : std::nullopt;
    if (exact.has_value() || idle >= patience) inverse.restart(exact);
    sinceRestart = idle = 0;
  }
  return ending(Stop::Converged);
}

}  // namespace sd::fitting
