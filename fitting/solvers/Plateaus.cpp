#include "fitting/solvers/Plateaus.h"

#include <algorithm>

namespace sd::fitting {
namespace {

/// The points `end.point + offset * direction`, for each of the offsets.
struct Ladder {
  Vector direction;
  std::vector<double> offsets = {};
};

/// Along a direction in which a step of -1 takes a parameter to 0: it is multiplied and divided by powers of two, up to
/// 2^reach, and then has its sign changed.
Ladder ladderAlong(Vector direction, int reach) {
  Ladder ladder{std::move(direction), {-1}};
  for (int power = 1; power <= reach; power += power < 8 ? 1 : 2) {
    const double factor = std::ldexp(1, power);
    ladder.offsets.insert(ladder.offsets.end(), {factor - 1, 1 / factor - 1, -factor});
  }
  return ladder;
}

class Prober {
 public:
  Prober(const Minimum& end, const Loss& loss, const Precision& precision) : end_(end), loss_(loss) {
    // Small residuals are differences of terms that are about as large as what each parameter adds.
    const double rounding = 1000 * precision.epsilon * end.point.cwiseProduct(end.firmness.scales).stableNorm();
    visible_ = precision.closeEnough() * std::abs(end.loss) + rounding * (rounding + std::sqrt(std::abs(end.loss)));
  }

  Surroundings run() const {
    Surroundings found;
    double lowest = -visible_;
    const auto climb = [&](const Ladder& ladder) {
      Vector rises = risesAlong(ladder);
      if (Eigen::Index best = 0; rises.minCoeff(&best) < lowest) {
        lowest = rises[best];
        found.lower = end_.point + ladder.offsets[best] * ladder.direction;
      }
      return rises;
    };
    for (const Ladder& ladder : ladders()) {
      const Vector rises = climb(ladder);
      found.isPlateau = found.isPlateau || fadesAway(ladder, rises);
    }
    // A curve may also have settled on a part of the data, as a peak does on some noise. That is cheap to rule out for
    // a few parameters.
    constexpr Eigen::Index kFewParameters = 12;
    const Eigen::Index size = end_.point.size();
    for (Eigen::Index i = 0; i < size && size <= kFewParameters; ++i)
      climb(ladderAlong(Vector::Unit(size, i) * end_.point[i], 4));
    return found;
  }

 private:
  /// One for each parameter that could double without a visible change in the loss: alone, or with the others' help.
  std::vector<Ladder> ladders() const {
    constexpr size_t kMostLadders = 32;
    // Parameters that cancel each other lose digits as they grow, so they are moved less far.
    constexpr int kReachAlone = 20;
    constexpr int kReachTogether = 5;
    const auto& [scales, inverse, isRegular] = end_.firmness;
    const Vector& point = end_.point;
    std::vector<Ladder> alone;
    std::vector<Ladder> together;
    for (Eigen::Index i = 0; i < point.size() && alone.size() < kMostLadders; ++i) {
      if (point[i] == 0) continue;
      if (std::pow(point[i] * scales[i], 2) <= visible_) {
        const Vector unit = Vector::Unit(point.size(), i);
        if (!isParabola(unit / scales[i])) alone.push_back(ladderAlong(unit * point[i], kReachAlone));
      } else if (inverse.size() > 0 && inverse(i, i) * visible_ > point[i] * point[i] &&
                 together.size() < kMostLadders) {
        if (!isParabola(inverse.col(i) / std::sqrt(inverse(i, i))))
          together.push_back(ladderAlong(inverse.col(i) * (point[i] / inverse(i, i)), kReachTogether));
      }
    }
    // Classes that a plane separates leave all the parameters free to grow in proportion.
    if (!alone.empty()) alone.push_back(ladderAlong(point, kReachTogether));
    alone.insert(alone.end(), together.begin(), together.end());
    return alone;
  }

  /// A loss that is not finite counts as a rise.
  Vector risesAlong(const Ladder& ladder) const {
    Vector rises(ladder.offsets.size());
    // The points of one call take at most 32 MiB.
    const Eigen::Index most = std::max<Eigen::Index>(1, (1 << 22) / end_.point.size());
    for (Eigen::Index first = 0; first < rises.size(); first += most) {
      const Eigen::Map<const Vector> offsets(&ladder.offsets[first], std::min(most, rises.size() - first));
      const Matrix points = (ladder.direction * offsets.transpose()).colwise() + end_.point;
      rises.segment(first, offsets.size()) = loss_.valuesAt(points).array() - end_.loss;
    }
    return rises.array().isFinite().select(rises, HUGE_VAL);
  }

  /// Whether the loss rises to both sides as an axis of curvature 1 promises. The parameter is then merely near 0.
  bool isParabola(const Vector& axis) const {
    const double offset = std::sqrt(32 * visible_);
    if (!axis.allFinite() || offset == 0) return false;
    const Vector rises = risesAlong({axis, {-offset, offset}});
    return rises.minCoeff() > 2 * visible_ && rises.maxCoeff() < 128 * visible_;
  }

  /// Whether the loss has a wall on one side, stays level for much longer on the other, and gets level gradually.
  bool fadesAway(const Ladder& ladder, const Vector& rises) const {
    constexpr double kFarther = 8;
    double wall = HUGE_VAL;
    for (Eigen::Index i = 0; i < rises.size(); ++i) {
      if (rises[i] > visible_ && std::abs(ladder.offsets[i]) < std::abs(wall)) wall = ladder.offsets[i];
    }
    double level = 0;
    for (Eigen::Index i = 0; i < rises.size(); ++i) {
      const double distance = -ladder.offsets[i] / wall;
      if (distance <= 0 || distance > kFarther) continue;
      if (rises[i] > visible_ / 1000) return false;
      level = std::max(level, distance);
    }
    return level >= kFarther / 3 && !levelsOffAbruptly(ladder.direction, -level * wall, wall);
  }

  /// A hinge is exactly level beyond its corner, so each point there is a minimum. A fading slope is 0 only once it has
  /// underflowed.
  bool levelsOffAbruptly(const Vector& direction, double level, double wall) const {
    const auto slopeAt = [&](double offset) {
      return std::abs(loss_.sampleAt(end_.point + offset * direction).gradient.dot(direction));
    };
    if (slopeAt(level) != 0) return false;
    const double steepest = slopeAt(wall);
    double least = steepest;
    for (int halving = 0; halving < 40; ++halving) {
      const double middle = (level + wall) / 2;
      const double slope = slopeAt(middle);
      (slope == 0 ? level : wall) = middle;
      if (slope != 0) least = slope;
    }
    return least > 1e-100 * steepest && least > 1e-200;
  }

  const Minimum& end_;
  const Loss& loss_;
  /// The least change of the loss that is clearly more than rounding.
  double visible_;
};

}  // namespace

Surroundings probeAround(const Minimum& end, const Loss& loss, const Precision& precision) {
  return Prober(end, loss, precision).run();
}

}  // namespace sd::fitting
