// repeat_along(x). The counts may be input 1.

#include "libnd4j/Types.h"
#include "ops/declarable/BuiltInDefinition.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::ops {
namespace {

/// Each slice is broadcast along a new axis, which is then merged with its own.
Expression repeatedEvenly(const Expression& x, Long givenAxis, Long count) {
  if (count < 0) refuse("the count must be from 0 up, not ", count);
  requireWithin(givenAxis, -kMaxRank, kMaxRank - 1, "the axis");
  const Long axis = x.shape().ranked ? normalizeAxis(givenAxis, x.shape().rank()) : givenAxis;
  const Long next = axis == -1 ? kMaxRank : axis + 1;
  const Expression times = integersBeside(x, {count});
  const Expression after = extentsBetween(x, next);
  const Expression spread = call(BuiltIn::broadcast_to, {x.expandDims(axis < 0 ? axis : next),
                                                         extentsBetween(x, 0, next).concat(0, {times, after})});
  return reshapedTo(spread, {extentsBetween(x, 0, axis), extentsBetween(x, axis, next) * times, after});
}

Expression repeatedByCounts(const Expression& x, Long axis, const Expression& given) {
  if (!isInteger(given.dataType()) || given.shape().rank() > 1)
    refuse("the counts must be a vector of integers, not ", given.shape());
  const Expression counts = call(BuiltIn::broadcast_to, {given.as(DataType::INT64), extentOf(x, axis).reshape({1})});
  const Expression total = counts.sum();
  const Expression ends = counts.cumsum(0);
  const Expression fits = counts >= 0 && ends >= 0;
  const Expression places = countingTo(checked(total, fits, "the counts must be from 0 up, and their sum below 2^63"));
  return x.gather(ends.searchsorted(places, true), axis);
}

Expressions repeated(ListView<Expression> inputs, const Parameters& parameters) {
  const auto& p = parameters.as<schema::Repeat>();
  if (p.axes.size() > 1) refuse("it takes one axis, not ", p.axes.size());
  const Expression x = p.axes.empty() ? inputs[0].reshape({-1}) : inputs[0];
  const Long axis = p.axes.empty() ? 0 : p.axes[0];
  return {inputs.size() > 1 ? repeatedByCounts(x, axis, inputs[1]) : repeatedEvenly(x, axis, p.count)};
}

}  // namespace

Definition defineRepeat(const OpRow& row) { return compositeOf(row, {.inputs = 1, .optionalInputs = 1}, repeated); }

}  // namespace sd::ops
