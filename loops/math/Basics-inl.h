// Small helpers over the lane vocabulary, and the traits that every functor carries.
#if defined(SD_BASICS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_BASICS_INL_H
#undef SD_BASICS_INL_H
#else
#define SD_BASICS_INL_H
#endif

#include "loops/kernels/Functor.h"
#include "loops/lanes/Scalar-inl.h"

SD_TARGET_BEGIN

template <class... T>
struct TypeList {};

/// The base of a functor. `Cost` is the time for one element in units of an addition. FunctorTraits explains
/// the rest.
template <int Inputs, ResultType Result, int Cost>
struct Traits {
  static constexpr FunctorKind kKind = FunctorKind::Element;
  static constexpr int kInputs = Inputs;
  static constexpr int kConditions = 0;
  /// They follow the other parameters of `apply`, and of `gradient` or `gradients`.
  static constexpr int kAttributes = 0;
  static constexpr bool kTakesFloats = true;
  static constexpr bool kTakesWeights = false;
  static constexpr bool kGivesIndex = false;
  static constexpr bool kWraps = false;
  static constexpr Centre kCentre = Centre::None;
  static constexpr ResultType kResultType = Result;
  static constexpr int kCost = Cost;
  /// Whether float32 runs float64's code, so that both should come in as many lanes.
  static constexpr bool kSharesFloat64Code = false;
  /// A bit for each input whose first element stands for all, so that a loop reads no other.
  static constexpr int kUniformInputs = 0;
  /// A bit for each input that `apply` uses.
  static constexpr int kReads = ~0;
  /// As Kernels::gradientReads. It lets a graph drop values that its backward pass does not need.
  static constexpr std::array<int, 2> kGradientReads = {~0, ~0};
};

/// Defined for integers and floats.
template <int Inputs, int Cost = 1>
using OnNumbers = Traits<Inputs, ResultType::Promoted, Cost>;

/// Defined for floats, to which integers are converted.
template <int Inputs, int Cost>
using OnFloats = Traits<Inputs, ResultType::Float, Cost>;

/// Functor(y, x). A back end runs Functor's own kernel with the operands swapped.
template <class Functor>
struct Reversed : Traits<2, Functor::kResultType, Functor::kCost> {
  using Unreversed = Functor;

  static constexpr int swapped(int reads) { return (reads & 1) << 1 | (reads & 2) >> 1; }
  static constexpr std::array kGradientReads{swapped(Functor::kGradientReads[1]), swapped(Functor::kGradientReads[0])};
};

/// Unlike `&&` on single lanes, it takes no branch between its conditions.
template <class... Masks>
SD_LANES auto allOf(const Masks&... masks) {
  if constexpr ((std::is_same_v<Masks, bool> && ...)) {
    return (masks & ...) != 0;
  } else {
    return (masks && ...);
  }
}

template <class V>
SD_LANES auto isNan(V a) {
  return a != a;  // NOLINT(misc-redundant-expression)
}

template <class V>
SD_LANES auto isFinite(V a) {
  return abs(a) < FormatOf<V>::kInfinity;
}

/// True for -0 too.
template <class V>
SD_LANES auto hasMinusSign(V a) {
  return copySign(V(1), a) < 0;
}

/// Infinity counts as whole and even, as in C's pow.
template <class V>
SD_LANES auto isWhole(V a) {
  return floor(a) == a;
}

/// The nearest whole number, or the even one of two.
template <class V>
SD_LANES V nearestWhole(V a) {
  if constexpr (V::kLanes > 1) return rint(a);
  constexpr auto kWholeFrom = FormatOf<V>::kWholeFrom;
  return copySign(select(abs(a) < kWholeFrom, abs(a) + kWholeFrom - kWholeFrom, abs(a)), a);
}

/// These keep a NaN.
template <class V>
SD_LANES V atMost(V a, std::type_identity_t<V> limit) {
  if constexpr (kMinFallsToSecond) return min(limit, a);
  return select(a > limit, limit, a);
}

template <class V>
SD_LANES V atLeast(V a, std::type_identity_t<V> limit) {
  if constexpr (kMinFallsToSecond) return max(limit, a);
  return select(a < limit, limit, a);
}

/// Coefficients[0] + Coefficients[1] * x + ..., by Horner's rule.
template <const auto& Coefficients, size_t From = 0, class V>
SD_LANES V polynomial(V x) {
  constexpr auto kCoefficient = Coefficients[From];
  if constexpr (From + 1 == Coefficients.size()) {
    return kCoefficient;
  } else {
    return fma(polynomial<Coefficients, From + 1>(x), x, V(kCoefficient));
  }
}

/// a + b in two parts, whichever is larger.
template <class V>
SD_LANES Pair<V> exactSum(V a, V b) {
  const V high = a + b;
  const V fromB = high - a;
  return {high, (a - (high - fromB)) + (b - fromB)};
}

/// Likewise, if a is the larger.
template <class V>
SD_LANES Pair<V> orderedSum(V a, V b) {
  const V high = a + b;
  return {high, (a - high) + b};
}

/// a * b in two parts.
template <class V>
SD_LANES Pair<V> times(const Pair<V>& a, V b) {
  const V high = a.high * b;
  return {high, fma(a.low, b, fms(a.high, b, high))};
}

template <class V>
SD_LANES V roundedProduct(const Pair<V>& a, V b) {
  return fma(a.high, b, a.low * b);
}

/// The low part of a may be large, but that of b must be tiny.
template <class V>
SD_LANES V roundedProduct(const Pair<V>& a, const Pair<V>& b) {
  return fma(a.high, b.high, fma(a.low, b.high, (a.high + a.low) * b.low));
}

template <const auto& Parts, class V>
SD_LANES Pair<V> constantPair() {
  constexpr auto kHigh = Parts[0];
  constexpr auto kLow = Parts[1];
  return {kHigh, kLow};
}

SD_TARGET_END

#endif
