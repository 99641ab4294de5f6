// Floats with their exponent set aside, so that a product is finite whenever its true value is.
#if defined(SD_SCALED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_SCALED_INL_H
#undef SD_SCALED_INL_H
#else
#define SD_SCALED_INL_H
#endif

#include "loops/math/Basics-inl.h"

SD_TARGET_BEGIN

/// mantissa * 2^exponent. The exponent is whole; the mantissa is within 2^±16 of 1, or zero, infinite or NaN.
template <class V>
struct Scaled {
  V mantissa;
  V exponent;
};

template <class V>
SD_LANES Scaled<V> operator*(const Scaled<V>& a, const Scaled<V>& b) {
  return {a.mantissa * b.mantissa, a.exponent + b.exponent};
}

template <class V>
SD_LANES Scaled<V> operator/(const Scaled<V>& a, const Scaled<V>& b) {
  return {a.mantissa / b.mantissa, a.exponent - b.exponent};
}

/// Exact. A finite non-zero value gets a mantissa of magnitude 1 to 2.
template <class V>
SD_LANES Scaled<V> scaled(V value) {
  using F = FormatOf<V>;
  const auto subnormal = abs(value) < F::kSmallestNormal;
  const auto bits = bitsOf(select(subnormal, value * F::kWholeFrom, value));
  const V field = fromBits(((bits & F::kExponentMask) >> F::kMantissaBits) | bitsOf(V(F::kWholeFrom)));
  const V offset = select(subnormal, V(F::kWholeFrom + F::kBias + F::kMantissaBits), F::kWholeFrom + F::kBias);
  const V mantissa = fromBits((bits & ~F::kExponentMask) | F::kOne);
  return {select(value != 0 && isFinite(value), mantissa, value), field - offset};
}

/// 2^exponent, for a whole exponent in the normal range.
template <class V>
SD_LANES V powerOfTwo(V exponent) {
  using F = FormatOf<V>;
  return fromBits(bitsOf(exponent + (F::kWholeFrom + F::kBias)) << F::kMantissaBits);
}

/// Exact for a normal result; otherwise rounded once.
template <class V>
SD_LANES V unscaled(const Scaled<V>& value) {
  constexpr int kLimit = 2 * (FormatOf<V>::kBias - 20);
  const V exponent = min(max(value.exponent, -kLimit), kLimit);
  const V half = floor(exponent * 0.5);
  return value.mantissa * powerOfTwo(half) * powerOfTwo(exponent - half);
}

template <class V>
inline constexpr int kModerateExponent = FormatOf<V>::kBias / 4;

/// Zero, or so near 1 that products and quotients of four such values are normal. Then plain arithmetic gives the same
/// bits as Scaled arithmetic, so a loop may choose between them by what a lane's neighbours hold.
template <class V>
SD_LANES auto isModerate(V value) {
  using F = FormatOf<V>;
  const V magnitude = abs(value);
  return magnitude < F::template kPowerOfTwo<kModerateExponent<V>> &&
         (magnitude > F::template kPowerOfTwo<-kModerateExponent<V>> || magnitude == 0);
}

template <class V>
SD_OUTLINED V scaledProduct(V g, V a, V b, bool divides) {
  const Scaled<V> product = scaled(a) * scaled(b);
  return unscaled(divides ? scaled(g) / product : scaled(g) * product);
}

/// g (a b) and g / (a b), even where a b is out of range.
template <class V>
SD_LANES V timesProduct(V g, V a, V b) {
  return all(isModerate(g) && isModerate(a) && isModerate(b)) ? g * (a * b) : scaledProduct(g, a, b, false);
}

template <class V>
SD_LANES V overProduct(V g, V a, V b) {
  return all(isModerate(g) && isModerate(a) && isModerate(b)) ? g / (a * b) : scaledProduct(g, a, b, true);
}

SD_TARGET_END

#endif
