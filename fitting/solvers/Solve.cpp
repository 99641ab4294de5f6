#include "fitting/solvers/Solve.h"

#include "fitting/solvers/Lbfgs.h"
#include "fitting/solvers/Plateaus.h"

namespace sd::fitting {
namespace {

/// With more parameters, factoring a Hessian that is not positive takes seconds.
constexpr Eigen::Index kMostToFactor = 500;

Search resumed(Search search, const Vector& point, Long iterations) {
  search.start = point;
  search.iterationsBefore = iterations;
  return search;
}

/// Runs a solver again from any lower point that a probe finds around its result. If that search finds no minimum, the
/// last one stands.
Minimum offPlateaus(const std::function<Minimum(const Search&)>& solver, const Loss& loss, const Search& search) {
  constexpr int kMostEscapes = 10;
  Minimum end = solver(search);
  std::optional<Minimum> best;
  const bool isToRounding = search.gradientTolerance == 0;
  for (int escapes = 0; isToRounding && (end.stop == Stop::Converged || end.stop == Stop::Stalled); ++escapes) {
    const Surroundings around = probeAround(end, loss, search);
    if (!around.isMinimum) end.stop = Stop::Stalled;
    if (end.stop == Stop::Converged) best = end;
    if (!around.lower.has_value() || escapes == kMostEscapes) break;
    const Sample lower = loss.sampleAt(*around.lower);
    if (!lower.isFinite()) break;
    if (end.iterations >= search.maxIterations)
      return best.value_or(Minimum{end.point, end.loss, end.iterations, Stop::IterationLimit});
    if (!search.progress(end.iterations + 1, lower.loss, lower.point))
      return {lower.point, lower.loss, end.iterations + 1, Stop::Callback};
    end = solver(resumed(search, lower.point, end.iterations + 1));
  }
  if (!best.has_value() || end.stop == Stop::Callback) return end;
  best->iterations = end.iterations;
  return *best;
}

Minimum leastSquaresPastSaddles(const SumOfSquares& squares, const Loss& loss, const Search& search) {
  Minimum end = levenbergMarquardt(squares, search);
  if (end.stop != Stop::Converged || search.gradientTolerance > 0) return end;
  // Only the Hessian shows a way down for a product at 0, or for a peak that lies midway between two in the data.
  if (end.firmness.isRegular &&
      !Curvature(end.point.size(), loss.hessianAt(end.point), search.precision).negativeAxis.has_value())
    return end;
  Minimum further = lbfgs(loss, resumed(search, end.point, end.iterations), true);
  if (further.stop == Stop::Callback) return further;
  if (!(further.loss < end.loss * (1 - search.precision.closeEnough()))) {
    end.iterations = further.iterations;
    return end;
  }
  return levenbergMarquardt(squares, resumed(search, further.point, further.iterations));
}

}  // namespace

Minimum solveLoss(const Loss& loss, const Search& search, bool needsInverse) {
  const bool factors = needsInverse || search.start.size() <= kMostToFactor;
  return offPlateaus([&](const Search& next) { return lbfgs(loss, next, factors); }, loss, search);
}

Minimum solveSquares(const SumOfSquares& squares, const Loss& loss, const Search& search) {
  if (squares.isLinear) return levenbergMarquardt(squares, search);
  return offPlateaus([&](const Search& next) { return leastSquaresPastSaddles(squares, loss, next); }, loss, search);
}

}  // namespace sd::fitting
