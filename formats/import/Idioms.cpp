#include "formats/import/Idioms.h"

#include "libnd4j/Types.h"

namespace sd::importers {

std::optional<std::vector<Long>> knownIntegers(const Expression& list) {
  const NDArray* elements = list.shape().elements();
  return elements == nullptr ? std::nullopt : std::optional(elements->toVector<Long>());
}

Expression shapeOf(const Expression& x) { return call(BuiltIn::shape_of, {x}); }

Expression rankOf(const Expression& x) { return call(BuiltIn::size, {shapeOf(x)}); }

Expression filledLike(const Expression& x, const NDArray& value) {
  return call(BuiltIn::broadcast_to, {x.builder->constant(value), shapeOf(x)});
}

Expression unlessEmpty(const std::optional<Expression>& list, const Expression& otherwise) {
  const Long length = list.has_value() ? list->shape().length() : 0;
  if (length != kUnknown) return length == 0 ? otherwise : *list;
  const Expression given = list->as(kIndex).reshape({-1});
  const Expression taken = (call(BuiltIn::size, {given}) == 0).as(kIndex) * shapeOf(otherwise);
  return given.concat(0, {call(BuiltIn::slice, {otherwise, integersBeside(given, {0}), taken})});
}

bool namesDistinctAxes(const Expression& axes, const Expression& x) {
  const Long length = axes.shape().length();
  if (length == 0 || length == 1) return true;
  const std::optional<std::vector<Long>> known = knownIntegers(axes);
  if (!known.has_value()) return false;
  std::set<Long> named;
  for (const Long axis : *known) named.insert(axis < 0 ? axis + x.shape().rank() : axis);
  const bool mayMeet = !x.shape().ranked && *named.begin() < 0 && *named.rbegin() >= 0;
  return named.size() == known->size() && !mayMeet;
}

Expression distinctAxes(const Expression& axes, const Expression& x) {
  if (namesDistinctAxes(axes, x)) return axes;
  if (const std::optional<std::vector<Long>> known = knownIntegers(axes); known.has_value() && x.shape().ranked) {
    std::set<Long> named;
    for (const Long axis : *known) named.insert(normalizeAxis(axis, x.shape().rank()));
    return integersBeside(x, std::vector(named.begin(), named.end()));
  }
  // The named axes move to places 1, 2 and so on of a list, and all others to place 0, which is dropped.
  const Expression all = countingTo(rankOf(x));
  const Expression isNamed = (all * 0).scatterAdd(axes, filledLike(axes, NDArray::scalar(Long{1}))).minimum(1);
  const Expression moved = integersBeside(x, {0}).concat(0, {all * 0}).scatterAdd(isNamed.cumsum(0) * isNamed, all);
  return call(BuiltIn::slice, {moved, integersBeside(x, {1}), isNamed.sum().reshape({1})});
}

Outputs foldInputs(const Node& n) {
  const std::vector<Expression> inputs = n.inputs();
  Expression result = inputs[0];
  for (const Expression& next : std::span(inputs).subspan(1)) result = call(n.op, {result, next});
  return result;
}

Outputs runningTotals(const Node& n) {
  return call(n.op, n.inputs(), schema::Scan{n.flag("exclusive"), n.flag("reverse")});
}

Outputs sumOfProducts(const Node& n) {
  return call(n.op, n.inputs(), schema::Einsum{ops::codesOf(n.get<std::string_view>("equation"))}).as(n[0].dataType());
}

Expression product(const Expression& x, const Expression& y, bool transposesX, bool transposesY, double alpha) {
  if (isFloat(x.dataType()))
    return call(BuiltIn::matmul, {x, y},
                schema::MatMul{.transposeX = transposesX, .transposeY = transposesY, .alpha = alpha});
  const Expression whole =
      call(BuiltIn::matmul, {x, y},
           schema::MatMul{.transposeX = transposesX, .transposeY = transposesY, .resultType = x.dataType()});
  return alpha == 1 ? whole : (whole.as(DataType::DOUBLE) * alpha).as(x.dataType());
}

Expression overAxes(BuiltIn op, const Expression& x, const Expression& axes, bool keepDims) {
  if (axes.shape().length() > 0) return reduced(op, x, axes, keepDims);
  // With one more axis, the list is never empty.
  const Expression listed = axes.as(kIndex).reshape({-1});
  const Expression shifted = integersBeside(x, {0}).concat(0, {select(listed < 0, listed, listed + 1)});
  const Expression result = reduced(op, x.expandDims(0), shifted, keepDims);
  return keepDims ? result.squeeze({0}) : result;
}

Expression reduced(BuiltIn op, const Expression& x, const std::optional<Expression>& axes, bool keepDims) {
  const auto reduce = [&](BuiltIn how, const Expression& terms) {
    const ops::Parameters parameters =
        how == BuiltIn::reverse ? ops::Parameters() : schema::Reduction{.keepDims = keepDims};
    return axes.has_value() ? call(how, {terms, *axes}, parameters) : call(how, {terms}, parameters);
  };
  const DataType type = x.dataType();
  if (!isInteger(type)) return reduce(op, x).as(type);
  // These would round in float64.
  if (op == BuiltIn::reduce_norm1) return reduce(BuiltIn::reduce_sum, x.abs());
  if (op == BuiltIn::reduce_sqnorm) return reduce(BuiltIn::reduce_sum, x.square());
  if (op != BuiltIn::reduce_mean) return reduce(op, x).as(type);
  const DataType wide = isSigned(type) ? kIndex : DataType::UINT64;
  const Expression count = reduce(BuiltIn::reduce_sum, filledLike(x, NDArray::scalar(1).cast(wide)));
  return (reduce(BuiltIn::reduce_sum, x.as(wide)) / count).as(type);
}

Expression floatRange(const Node& n, const Expression& count) {
  const Expression steps = countingTo(count).as(DataType::DOUBLE);
  return (steps * n[2].as(DataType::DOUBLE) + n[0].as(DataType::DOUBLE)).as(n[0].dataType());
}

Expression oneHot(const Expression& indices, const Expression& depth, Long axis, const Expression& on,
                  const Expression& off) {
  return select(call(BuiltIn::onehot, {indices, depth}, schema::OneHot{.axis = axis, .resultType = DataType::BOOL}), on,
                off);
}

}  // namespace sd::importers
