// Whether an optimiser may take its step, and how far it clips the gradients. The host and a GPU decide alike.
#pragma once

#include <cmath>
#include <limits>

#include "loops/kernels/Hypotenuse.h"
#include "sd/Export.h"

namespace sd {

/// A Euclidean norm, which may be out of float64's range.
struct Norm {
  static constexpr double kShrink = 0x1p-600;

  double value;
  /// The value times kShrink. It is finite if all elements are.
  double shrunk;
};

struct Ruling {
  enum class Objection : int { None, FailedCheck, Loss, Gradient, TooLargeToSquare };

  Objection objection;
  /// The first one whose gradient is objected to.
  int variable;
  double loss;
  /// Each gradient is multiplied twice by `root`, and then counts `share` times. One of the two is 1: the root serves
  /// for a share that float32 could lose.
  double root;
  double share;
};

/// A variable's gradient, and the largest norm that its rule can take.
struct alignas(16) GradientFacts {
  Norm norm;
  double limit;
};

/// `factsOf(i)` describes a variable. `fold(none, termOf, merge)` merges `termOf(i)` over all variables, in any order.
template <class FactsOf, class Fold>
SD_HOST_DEVICE Ruling ruleOn(double loss, double clipNorm, FactsOf factsOf, Fold fold) {
  using enum Ruling::Objection;
  constexpr int kNobody = std::numeric_limits<int>::max();
  constexpr double kLargest = std::numeric_limits<double>::max();
  const auto firstWith = [&](auto isWrong) {
    return fold(
        kNobody, [&](int i) { return isWrong(factsOf(i)) ? i : kNobody; }, [](int a, int b) { return a < b ? a : b; });
  };
  if (!(std::fabs(loss) <= kLargest)) return {Loss, 0, loss, 1, 1};
  const int notFinite = firstWith([](const GradientFacts& one) { return !(one.norm.shrunk <= kLargest); });
  if (notFinite != kNobody) return {Gradient, notFinite, loss, 1, 1};

  const Norm total = fold(
      Norm{0, 0}, [&](int i) { return factsOf(i).norm; },
      [](const Norm& a, const Norm& b) {
        return Norm{hypotenuse(a.value, b.value), hypotenuse(a.shrunk, b.shrunk)};
      });
  const bool clips = clipNorm > 0 && total.value > clipNorm;
  const double root = !clips ? 1
                      : total.value <= kLargest
                          ? std::sqrt(clipNorm) / std::sqrt(total.value)
                          : std::sqrt(clipNorm) / std::sqrt(total.shrunk) * std::sqrt(Norm::kShrink);
  const int tooLarge = firstWith([=](const GradientFacts& one) {
    const auto [value, shrunk] = one.norm;
    return (value <= kLargest ? value * root * root : shrunk * (root / Norm::kShrink) * root) > one.limit;
  });
  if (tooLarge != kNobody) return {TooLargeToSquare, tooLarge, loss, 1, 1};
  return root < 1e-10 ? Ruling{None, 0, loss, root, 1} : Ruling{None, 0, loss, 1, clips ? clipNorm / total.value : 1};
}

}  // namespace sd
