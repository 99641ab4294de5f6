// Forward differentiation: code written for a type N gives values when N is lanes, and slopes too when it is Dual.
#if defined(SD_DUAL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_DUAL_INL_H
#undef SD_DUAL_INL_H
#else
#define SD_DUAL_INL_H
#endif

#include "loops/math/Basics-inl.h"

SD_TARGET_BEGIN

template <class V>
struct Dual {
  V value;
  V slope;

  SD_LANES Dual(V initialValue, V initialSlope = 0) : value(initialValue), slope(initialSlope) {}
  SD_LANES Dual(double constant) : value(constant), slope(0) {}
};

template <class V>
SD_LANES V valueOf(V a) {
  return a;
}

template <class V>
SD_LANES V valueOf(const Dual<V>& a) {
  return a.value;
}

template <class V>
SD_LANES Dual<V> operator+(const Dual<V>& a, const std::type_identity_t<Dual<V>>& b) {
  return {a.value + b.value, a.slope + b.slope};
}

template <class V>
SD_LANES Dual<V> operator-(const Dual<V>& a, const std::type_identity_t<Dual<V>>& b) {
  return {a.value - b.value, a.slope - b.slope};
}

template <class V>
SD_LANES Dual<V> operator*(const Dual<V>& a, const std::type_identity_t<Dual<V>>& b) {
  return {a.value * b.value, fma(a.slope, b.value, a.value * b.slope)};
}

template <class V>
SD_LANES Dual<V> operator/(const Dual<V>& a, const std::type_identity_t<Dual<V>>& b) {
  const V quotient = a.value / b.value;
  return {quotient, fnma(quotient, b.slope, a.slope) / b.value};
}

template <class V>
SD_LANES Dual<V> fma(const Dual<V>& a, const Dual<V>& b, const Dual<V>& c) {
  return {fma(a.value, b.value, c.value), fma(a.slope, b.value, fma(a.value, b.slope, c.slope))};
}

template <class V>
SD_LANES Dual<V> sqrt(const Dual<V>& a) {
  const V root = sqrt(a.value);
  return {root, a.slope / (root + root)};
}

template <class V>
SD_LANES Dual<V> select(const typename V::Mask& mask, const Dual<V>& yes, const Dual<V>& no) {
  return {select(mask, yes.value, no.value), select(mask, yes.slope, no.slope)};
}

SD_TARGET_END

#endif
