// histogram_bins and bin_counts, as NumPy defines its histogram and bincount.

#include "libnd4j/Types.h"
#include "ops/declarable/BuiltInDefinition.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::ops {
namespace {

/// The sum of the terms in each of `length` bins. The length is a vector of one.
Expression totalsByBin(const Expression& bins, const Expression& terms, const Expression& length) {
  return call(BuiltIn::scatter_add, {length.fill(numberLike(0, terms)), bins, terms},
              schema::Scatter{.refusesNegative = true});
}

Expression evenEdges(const Expression& elements, const schema::Histogram& p) {
  if (p.bins < 1) refuse("there must be 1 bin or more, not ", p.bins);
  if (p.isBounded && !(p.low <= p.high && std::isfinite(p.high - p.low)))
    refuse("the bounds must be finite and in order, not ", p.low, " and ", p.high);
  const Expression isEmpty = elements.elementCount() == 0;
  const auto bound = [&](double given, BuiltIn extreme, double ifEmpty) {
    if (p.isBounded) return elements.builder->constant(NDArray::scalar(given));
    return select(isEmpty, ifEmpty, call(extreme, {elements}).as(DataType::DOUBLE));
  };
  const Expression low = bound(p.low, BuiltIn::reduce_min, 0);
  const Expression high = bound(p.high, BuiltIn::reduce_max, 1);
  const Expression margin = (low == high).as(DataType::DOUBLE) * 0.5;
  const Expression first =
      checked(low - margin, (high - low).isFinite(), "the elements have no finite range; give the bins' bounds");
  const Expression last = high + margin;
  const Expression steps = countingTo(integerBeside(elements, p.bins)).as(DataType::DOUBLE);
  return (steps * ((last - first) / static_cast<double>(p.bins)) + first).concat(0, {last.reshape({1})});
}

/// Each bin has its lower edge, and the last one has both.
Expressions histogram(ListView<Expression> inputs, const Parameters& parameters) {
  const Expression elements = inputs[0].stopGradient().reshape({-1});
  const DataType type = isFloat(elements.dataType()) ? computeType(elements.dataType()) : DataType::DOUBLE;
  const Expression given =
      inputs.size() > 1 ? inputs[1] : evenEdges(elements, parameters.as<schema::Histogram>()).as(type);
  if (extentsOfRank(given.shape(), 1, "for the edges")[0] == 0) refuse("there are no edges");
  const Expression edges = checked(given, between(given, 0, -1) <= between(given, 1), "the edges must not fall");
  // A further bin at each end takes what lies outside the edges, and is dropped.
  const Expression totals =
      totalsByBin(edges.searchsorted(elements, true), integerBeside(edges, 1), edges.shapeOf() + 1);
  const Expression onLastEdge = call(BuiltIn::count_true, {elements == between(edges, -1)});
  return {between(totals.scatterAdd(integerBeside(edges, -2), onLastEdge), 1, -1), edges};
}

Expressions binCounts(ListView<Expression> inputs, const Parameters& parameters) {
  const Long least = parameters.as<schema::BinCounts>().minLength;
  if (least < 0) refuse("the least length must be from 0 up, not ", least);
  if (isFloat(inputs[0].dataType())) refuse("it counts integers, not ", inputs[0].dataType());
  extentsOfRank(inputs[0].shape(), 1, "to be counted");
  const Expression bins = inputs[0].as(DataType::INT64);
  const Expression length = (bins.max({}, true) + 1).maximum(integerBeside(bins, least));
  if (inputs.size() == 1) return {totalsByBin(bins, integerBeside(bins, 1), length)};
  requireShape(inputs[1].shape(), inputs[0].shape(), "the vector of weights");
  return {totalsByBin(bins, inputs[1].as(DataType::DOUBLE), length)};
}

}  // namespace

Definition defineHistogram(const OpRow& row) {
  return compositeOf(row, {.inputs = 1, .optionalInputs = 1, .outputs = 2}, histogram);
}

Definition defineBinCounts(const OpRow& row) { return compositeOf(row, {.inputs = 1, .optionalInputs = 1}, binCounts); }

}  // namespace sd::ops
