// Pow and its gradients from MPFR.
#pragma once

#include <cmath>

#include "support/Accuracy.h"
#include "support/Exact.h"

namespace sd::test {

inline Values exactPower(const Values& in) { return {Exact::of(mpfr_pow, in[0], in[1]).value()}; }

inline bool isExactPower(Value x, Value y, Value power) { return (Exact::of(mpfr_pow, x, y) - power).value() == 0; }

/// For a finite non-zero x and finite y and g.
inline Values exactPowGradients(const Values& in) {
  const Value x = in[0];
  const Value y = in[1];
  const Value g = in[2];
  if (g == 0) return {0, 0};
  const Exact weighted = Exact::of(mpfr_pow, x, y) * g;
  const Value dx = y == 0 ? 0 : (weighted * y / x).value();
  if (x < 0) return {dx, y == std::floor(y) ? 0 : kNaN};
  return {dx, x == 1 ? 0 : (weighted * Exact::of(mpfr_log, x)).value()};
}

inline Bound powGradientBound(DataType type) { return {.ulps = type == DataType::DOUBLE ? 4.0 : 1.0}; }

}  // namespace sd::test
