// log2 and log10, which are exact at the powers of their bases.

#include "libnd4j/Types.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

/// Narrower types are computed in float64. A float64 is first divided by the nearest power of the base.
template <int Base>
Expressions logarithm(ListView<Expression> inputs, const Parameters& /*parameters*/) {
  constexpr double kLogOfE = Base == 2 ? M_LOG2E : M_LOG10E;
  constexpr double kLargestExponent = Base == 2 ? 1022 : 307;
  const DataType type = floatType(inputs[0].dataType());
  const Expression wide = inputs[0].as(DataType::DOUBLE);
  if (type != DataType::DOUBLE) return {(wide.log() * kLogOfE).as(type)};
  const Expression exponent = (wide.stopGradient().log() * kLogOfE).rint().clip(-kLargestExponent, kLargestExponent);
  return {exponent + (wide / exponent.filledWith(Base).pow(exponent)).log() * kLogOfE};
}

}  // namespace

Definition defineLog2(const OpRow& row) { return compositeOf(row, {.inputs = 1}, logarithm<2>); }
Definition defineLog10(const OpRow& row) { return compositeOf(row, {.inputs = 1}, logarithm<10>); }

}  // namespace sd::ops
