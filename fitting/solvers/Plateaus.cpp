#include "fitting/solvers/Plateaus.h"

#include <algorithm>

#include "sd/Random.h"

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

/// Along a direction whose length means little: to both sides, by 2^-40 to 2^40.
Ladder ladderOfAnySize(Vector direction) {
  Ladder ladder{std::move(direction)};
  for (int power = -40; power <= 40; power += 2)
    ladder.offsets.insert(ladder.offsets.end(), {std::ldexp(1, power), std::ldexp(-1, power)});
  return ladder;
}

class Prober {
 public:
  Prober(const Minimum& end, const Loss& loss, const Search& search) : end_(end), loss_(loss), start_(search.start) {
    const Precision& precision = search.precision;
    // Small residuals are differences of terms that are about as large as what each parameter adds.
    const double rounding = 1000 * precision.epsilon * end.point.cwiseProduct(end.firmness.scales).stableNorm();
    visible_ = precision.closeEnough() * std::abs(end.loss) + rounding * (rounding + std::sqrt(std::abs(end.loss)));
  }

  Surroundings run() const {
    Surroundings found;
    double lowest = -visible_;
    const auto climb = [&](const Ladder& ladder, double enough = HUGE_VAL) {
      Vector rises = risesAlong(ladder).cwiseMax(-enough);
      if (Eigen::Index best = 0; rises.minCoeff(&best) < lowest) {
        lowest = rises[best];
        found.lower = end_.point + ladder.offsets[best] * ladder.direction;
      }
      return rises;
    };
    bool isPlateau = false;
    for (const Ladder& ladder : ladders()) {
      const Vector rises = climb(ladder);
      isPlateau = isPlateau || fadesAway(ladder, rises);
    }
    // The first rung that gains enough is taken, since the lowest may lie on a plateau.
    const double enough = 0.01 * std::abs(end_.loss) + 2 * visible_;
    for (const Ladder& ladder : laddersForFlatParameters()) climb(ladder, enough > 0 ? enough : HUGE_VAL);
    constexpr Eigen::Index kFewParameters = 12;
    const Eigen::Index size = end_.point.size();
    const Eigen::Index probed = size <= kFewParameters ? size : 0;
    for (Eigen::Index i = 0; i < probed; ++i) {
      if (end_.point[i] == 0) climb(ladderOfAnySize(Vector::Unit(size, i)));
    }
    found.isMinimum = !isPlateau && !found.lower.has_value() && !hasRunOff();
    // A curve may also have settled on a part of the data, as a peak does on some noise. That is cheap to rule out for
    // a few parameters. They keep their signs, since a gamma likelihood has no bottom among negative shapes.
    for (Eigen::Index i = 0; i < probed; ++i) {
      Ladder ladder = ladderAlong(Vector::Unit(size, i) * end_.point[i], 4);
      std::erase_if(ladder.offsets, [](double offset) { return offset <= -1; });
      climb(ladder);
    }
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
      } else if (together.size() < kMostLadders && isLoose(i)) {
        together.push_back(ladderAlong(inverse.col(i) * (point[i] / inverse(i, i)), kReachTogether));
      }
    }
    // Classes that a plane separates leave all the parameters free to grow in proportion.
    if (!alone.empty()) alone.push_back(ladderAlong(point, kReachTogether));
    alone.insert(alone.end(), together.begin(), together.end());
    return alone;
  }

  /// Whether the other parameters could make up for a doubling of this one.
  bool isLoose(Eigen::Index i) const {
    const Matrix& inverse = end_.firmness.inverse;
    return inverse.size() > 0 && inverse(i, i) * visible_ > end_.point[i] * end_.point[i] &&
           !isParabola(inverse.col(i) / std::sqrt(inverse(i, i)));
  }

  /// Loose parameters that have grown by orders follow a curved valley, which no ladder can. A peak far outside the
  /// data, which acts as a constant, lies in one.
  bool hasRunOff() const {
    constexpr double kOrders = 3;
    const Eigen::ArrayXd orders = (end_.point.array() / start_.array()).abs().log10();
    const Eigen::ArrayXd beyond = orders.isFinite().select(orders - kOrders, 0);
    if (beyond.maxCoeff() <= 0 || end_.loss <= visible_) return false;
    double total = 0;
    for (Eigen::Index i = 0; i < beyond.size(); ++i) total += beyond[i] != 0 && isLoose(i) ? beyond[i] : 0;
    return total > 0;
  }

  /// Parameters with no curvature may act only together, as the factors of a b c do at 0. They move in random ways.
  std::vector<Ladder> laddersForFlatParameters() const {
    constexpr int kLadders = 6;
    const auto isFlat = end_.firmness.scales.array() == 0;
    std::vector<Ladder> ladders;
    Random random(2);
    for (int count = 0; count < kLadders && isFlat.count() > 0; ++count) {
      Matrix draws(end_.point.size(), 2);
      rowsOf(draws).assign(random.normal(DataType::DOUBLE, {2, draws.rows()}));
      // Each ladder lets the parameters' units lie further apart.
      ladders.push_back(
          ladderOfAnySize(isFlat.select(draws.col(0).array() * (2 * count * draws.col(1).array()).exp(), 0)));
    }
    return ladders;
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
  const Vector& start_;
  /// The least change of the loss that is clearly more than rounding.
  double visible_;
};

}  // namespace

Surroundings probeAround(const Minimum& end, const Loss& loss, const Search& search) {
  return Prober(end, loss, search).run();
}

}  // namespace sd::fitting
