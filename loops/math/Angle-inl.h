// Reduces any finite angle to an eighth of a turn either way.
#if defined(SD_ANGLE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_ANGLE_INL_H
#undef SD_ANGLE_INL_H
#else
#define SD_ANGLE_INL_H
#endif

#include "loops/math/Exponential-inl.h"

SD_TARGET_BEGIN

/// quarterTurns * pi/2 + rest. Only the two lowest bits of the count mean anything.
template <class V>
struct Angle {
  /// The count is in the low bits of this float's mantissa.
  V quarterTurns;
  Pair<V> rest;
};

/// Payne and Hanek's reduction of a finite x from 1 up. Only 192 bits of 2/pi bear on the result: those before them
/// give whole turns.
SD_OUTLINED inline Angle<Scalar<double>> reduceExactly(double x) {
  using D = Scalar<double>;
  using F = Format<double>;
  static constexpr auto kWords = kTwoOverPiWords;
  const auto bits = std::bit_cast<uint64_t>(x);
  const uint64_t mantissa = (bits & F::kMantissaMask) + F::kMantissaMask + 1;
  const int first = static_cast<int>(bits >> F::kMantissaBits) - F::kBias - F::kMantissaBits + 62;
  const auto product = [&](int word) {
    const auto both = __uint128_t{kWords[first / 64 + word]} << 64 | kWords[first / 64 + word + 1];
    return __uint128_t{mantissa} * static_cast<uint64_t>(both >> (64 - first % 64));
  };
  // Quarter turns, with 126 bits after the point.
  const __uint128_t turns = (product(0) << 64) + product(1) + (product(2) >> 64);
  const auto rest = static_cast<__int128_t>(turns << 2);
  constexpr int64_t kPiece = (int64_t{1} << 43) - 1;
  const Pair<D> head =
      exactSum(D(static_cast<int64_t>(rest >> 86)) * 0x1p-42, D(static_cast<int64_t>(rest >> 43) & kPiece) * 0x1p-85);
  const Pair<D> fraction = exactSum(head.high, head.low + D(static_cast<int64_t>(rest) & kPiece) * 0x1p-128);
  const Pair<D> halfPi = constantPair<FunctionCoefficients<double>::kHalfPi, D>();
  const Pair<D> angle = times(fraction, halfPi.high);
  return {static_cast<int>(turns >> 126) + (rest < 0 ? 1 : 0), {angle.high, fma(fraction.high, halfPi.low, angle.low)}};
}

/// Below this, three parts of pi/2 leave every rest 27 good bits in float32 and 58 in float64.
template <class T>
inline constexpr T kLargeAngle = sizeof(T) == 4 ? 0x1p16 : 0x1p40;

template <class V>
SD_LANES Angle<V> reduceInParts(V size) {
  constexpr auto kHalfPi = FitsOf<V>::kHalfPi;
  constexpr auto kInverse = 1 / kHalfPi[0];
  const V shifted = fma(size, kInverse, FormatOf<V>::kWholeFrom);
  const V count = shifted - FormatOf<V>::kWholeFrom;
  const V second = count * -kHalfPi[1];
  const Pair<V> rest = orderedSum(fnma(count, kHalfPi[0], size), second);
  return {shifted, {rest.high, fnma(count, kHalfPi[2], rest.low - fma(count, kHalfPi[1], second))}};
}

template <class V>
SD_OUTLINED Angle<V> reduceWithLargeLanes(V size) {
  using T = ElementOf<V>;
  const Angle<V> angle = reduceInParts(size);
  std::array<std::array<T, V::kLanes>, 4> lanes;
  auto& [sizes, turns, highs, lows] = lanes;
  size.store(sizes.data());
  angle.quarterTurns.store(turns.data());
  angle.rest.high.store(highs.data());
  angle.rest.low.store(lows.data());
  for (int i = 0; i < V::kLanes; ++i) {
    if (!(sizes[i] >= kLargeAngle<T> && sizes[i] < Format<T>::kInfinity)) continue;
    const auto [count, rest] = reduceExactly(sizes[i]);
    turns[i] = static_cast<T>(count.value) + Format<T>::kWholeFrom;
    highs[i] = static_cast<T>(rest.high.value);
    lows[i] = static_cast<T>((rest.high - highs[i] + rest.low).value);
  }
  return {V::load(turns.data()), {V::load(highs.data()), V::load(lows.data())}};
}

/// For a size without a sign. An infinite one gives NaN.
template <class V>
SD_LANES Angle<V> reduceAngle(V size) {
  Angle<V> angle = reduceInParts(size);
  // An outlined call that took `angle`, or returned into it, would keep it in memory on the short path too.
  if (any(size >= kLargeAngle<ElementOf<V>>)) [[unlikely]]
    angle = reduceWithLargeLanes(size);
  return angle;
}

SD_TARGET_END

#endif
