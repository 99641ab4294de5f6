#include "fitting/solvers/LineSearch.h"

#include <algorithm>

namespace sd::fitting {

LineResult searchLine(const Loss& loss, const Sample& from, const Vector& step, double firstShare,
                      const Precision& precision) {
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
  // A trial must promise a fall that rounding cannot hide, or it would pass for too long.
  const double visible = precision.closeEnough() * std::abs(from.loss / slope);
  double size = std::min(1.0, std::max(visible, firstShare));
  for (int trial = 0; trial < kMostTrials && slope < 0 && std::isfinite(slope); ++trial) {
    Sample next = loss.sampleAt(from.point + size * step);
    const End end{size, next.isFinite() ? next.loss : HUGE_VAL, next.gradient.dot(step)};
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
    // A leap could land on a plateau, where the loss is lower and all slopes have vanished. So the trials grow slowly
    // at first.
    size = std::isinf(width) ? size * std::min(2 + trial, 8)
                             : low.size + width * (share > 0.1 ? std::min(share, 0.5) : 0.1);
  }
  return result;
}

}  // namespace sd::fitting
