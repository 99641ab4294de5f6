#pragma once

#include <cmath>

#include "ops/formulas/Expression.h"

namespace sd::ops {

/// log2 or log10 of floats, for the formats that have only the natural logarithm. The result is exact at the powers of
/// the base: narrower types are computed in float64, and a float64 is first divided by the nearest power.
inline Expression logarithmToBase(int base, const Expression& x) {
  const double logOfE = base == 2 ? M_LOG2E : M_LOG10E;
  const double largestExponent = base == 2 ? 1022 : 307;
  const Expression wide = x.as(DataType::DOUBLE);
  if (x.dataType() != DataType::DOUBLE) return (wide.log() * logOfE).as(x.dataType());
  const Expression exponent = (wide.stopGradient().log() * logOfE).rint().clip(-largestExponent, largestExponent);
  return exponent + (wide / exponent.filledWith(base).pow(exponent)).log() * logOfE;
}

}  // namespace sd::ops
