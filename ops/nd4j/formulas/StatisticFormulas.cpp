// ND4J's reductions that have names, and the ops that are built on one.

#include "libnd4j/Types.h"
#include "ops/formulas/ShapeWords.h"
#include "ops/nd4j/Dialect.h"
#include "ops/nd4j/formulas/ListFormula.h"

namespace sd::ops::nd4j {
namespace {

/// A reduction of `terms`, which stand for the first `operands` inputs. The axes may follow those.
Expression reduction(BuiltIn op, const Expression& terms, const ListCall& c, size_t operands) {
  const Parameters parameters = decodeNamed(builtIn(op), c.arguments, 1);
  return c.inputs.size() > operands ? call(op, {terms, c[operands]}, parameters) : call(op, {terms}, parameters);
}

/// The gradients of a reduction's first `operands` inputs. The upstream gradient follows those, and then perhaps the
/// axes. It may have the reduced axes as 1s, or lack them.
Expressions reductionGradients(const ListCall& c, std::string_view name, size_t operands) {
  const std::vector<Long> axes = c.axes(operands + 1);
  const Arguments lists{.i = axes};
  const ListView<Expression> inputs = c.inputs.first(operands);
  return gradientsOf(name, inputs, lists, {reshapedLike(c[operands], call(formulaNamed(name), inputs, lists))});
}

/// The mean and the variance.
Expressions moments(const ListCall& c) {
  const std::vector<Long> axes = c.axes(1);
  const bool keepsAxes = c.bOr(0, c.tOr(0, 0) != 0);
  return {c[0].mean(axes, keepsAxes), call(BuiltIn::reduce_variance, {c[0]}, schema::Reduction{axes, keepsAxes})};
}

/// The count, the sum and the sum of squares, and the shift if the call has one.
Expressions sufficientStatistics(const ListCall& c) {
  const std::vector<Long> axes = c.axes(1);
  Expressions all{(c[0].elementCount() / c[0].sum(axes).elementCount()).as(c[0].dataType()), c[0].sum(axes),
                  c[0].squaredNorm(axes)};
  if (c.size() > 2) all.emplace_back(c[2]);
  return all;
}

/// The mean and the variance from those three, which were taken less T argument 0.
Expressions momentsFromSums(const ListCall& c) {
  const Expression mean = c[1].realDiv(c[0]);
  return {mean + c.t(0), c[2].realDiv(c[0]) - mean.square()};
}

/// Scales down each slice whose norm is above a bound. The axes and the bound are arguments, or further inputs.
template <bool PerElement>
Expression clippedByNorm(const ListCall& c) {
  const Expression bound = c.realOf(1, 0);
  const Expression norms = c[0].norm2(c.axes(2), true);
  const Expression sizes =
      PerElement ? norms / (c[0].elementCount() / norms.elementCount()).as(norms.dataType()) : norms;
  const Expression isAbove = sizes > bound;
  return c[0] * select(isAbove, bound / select(isAbove, sizes, 1), 1);
}

/// 1 at the first largest element of each slice along the axes, and 0 elsewhere.
Expression largestMarked(const ListCall& c) {
  const std::vector<Long> axes = c.axes(1);
  AxisValues extents = c.extents(0);
  if (c[0].shape().length() == 0) return c[0];
  const AxisSet along = axisSetOf(axes, extents.size());
  Long length = 1;
  for (int axis = 0; axis < extents.size(); ++axis) length *= extents[axis] = along[axis] ? extents[axis] : 1;
  return (countingTo(c.integer(length)).reshape(extents) == c[0].argMax(axes, true)).as(c[0].dataType());
}

/// Whether the comparison holds between each element and the next, in C order.
Expression holdsForNeighbours(const ListCall& c, BuiltIn comparison) {
  const Expression x = c[0].reshape({-1});
  return call(comparison, {between(x, 0, -1), between(x, 1)}).all();
}

/// The value of that rank along the last axis. I argument 0 counts from the largest.
Expression nthElement(const ListCall& c) { return c[0].sort(-1, c.iOr(0, 0) != 0).gather(c.integerOf(1, 1), -1); }

/// Whether fewer than k predictions of each row are above its target's.
Expression isAmongLargest(const ListCall& c) {
  const Expression targets = c[0].gatherElements(c[1].expandDims(-1), -1);
  return (c[0] > targets).sum({-1}) < c.integerOf(2, 0);
}

/// The inputs are the values, the two ends and perhaps the number of bins. The outer bins take what lies beyond them.
Expression countsInEqualBins(const ListCall& c) {
  const Expression bins = c.size() > 2 ? c.integerOf(2, 0) : c.integer(c.iOr(0, 100));
  const std::vector<Expression> ends = c[1].as(DataType::DOUBLE).reshape({2}).unstack();
  const Expression places = (c[0].as(DataType::DOUBLE).reshape({-1}) - ends[0]) / ((ends[1] - ends[0]) / bins);
  const Expression ids = places.as(DataType::INT64).maximum(0).minimum(bins - 1);
  return call(BuiltIn::segment_reduce, {ids.filledWith(1), ids, bins});
}

}  // namespace

std::vector<FormulaOp> defineStatisticFormulas() {
  return {
      listedFormula("reduce_norm_max", {1, 1},
                    SD_OF(reduction(BuiltIn::reduce_max, c[0].abs(), c, 1).clip(0, HUGE_VAL))),
      listedFormula("reduce_norm_max_bp", {2, 1}, SD_OF(*reductionGradients(c, "reduce_norm_max", 1)[0])),
      unlistedFormula("reduce_dot", {2, 1}, SD_OF(reduction(BuiltIn::reduce_sum, c[0] * c[1], c, 2))),
      listedFormula("reduce_dot_bp", {3, 1, 2}, SD_ALL_OF(reductionGradients(c, "reduce_dot", 2))),
      listedFormula("argamax", {1, 1}, SD_OF(reduction(BuiltIn::argmax, c[0].abs(), c, 1))),
      listedFormula("argamin", {1, 1}, SD_OF(reduction(BuiltIn::argmin, c[0].abs(), c, 1))),

      listedFormula("moments", {1, 1, 2}, moments),
      listedFormula("sufficient_statistics", {2, 1, -1}, sufficientStatistics),
      listedFormula("normalize_moments", {3, 0, 2}, momentsFromSums),
      listedFormula("zero_fraction", {1}, SD_OF((c[0] == 0).as(DataType::DOUBLE).mean())),
      listedFormula("histogram_fixed_width", {2, 1}, countsInEqualBins),
      listedFormula("clipbynorm", {1, 2}, clippedByNorm<false>, ListFormula::kWithBp),
      listedFormula("clipbyavgnorm", {1, 2}, clippedByNorm<true>, ListFormula::kWithBp),

      listedFormula("ismax", {1}, largestMarked),
      listedFormula("nth_element", {2}, nthElement),
      listedFormula("in_top_k", {2, 1}, isAmongLargest),
      listedFormula("is_non_decreasing", {1}, SD_OF(holdsForNeighbours(c, BuiltIn::less_equal))),
      listedFormula("is_strictly_increasing", {1}, SD_OF(holdsForNeighbours(c, BuiltIn::less))),
      listedFormula("is_numeric_tensor", {1}, SD_OF(c.integer(c[0].dataType() != DataType::BOOL).as(DataType::BOOL))),
  };
}

}  // namespace sd::ops::nd4j
