// The parts of which the op table writes gradients.
#pragma once

#include <cmath>
#include <functional>

#include "ops/formulas/Expression.h"

namespace sd::ops {

/// Where a gradient is taken: at z = op(x, y), with the upstream gradient g and the attributes t. All have the compute
/// type, and a reduction's z and g are spread over x. `total` sums over each of its slices, and spreads the
/// result too. `alongAxes` applies an op with the reduction's axes and arguments.
struct Point {
  Expression condition;
  Expression x;
  Expression y;
  Expression z;
  Expression g;
  std::vector<Expression> t = {};
  std::function<Expression(const Expression&)> total = {};
  std::function<Expression(BuiltIn, const Expression&)> alongAxes = {};
};

/// The terms of an operand's gradient. It must not treat a g of 0 apart, or second derivatives would be wrong there.
using Derivative = Expression (*)(const Point& at);

#define SD_DERIVATIVE(...)                                                          \
  [](const Point& at) -> Expression {                                               \
    [[maybe_unused]] const auto& [condition, x, y, z, g, t, total, alongAxes] = at; \
    return __VA_ARGS__;                                                             \
  }

inline Expression numberLike(double number, const Expression& like) { return ExpressionOrNumber(number).beside(like); }

inline Expression slopeOfErf(const Expression& x) { return (-x * x).exp() * M_2_SQRTPI; }

/// 2 sqrt(2 / pi).
inline constexpr double kGeluRate = M_2_SQRTPI * M_SQRT2;

/// The derivative of x sigmoid(linear x + cubic x^3).
inline Expression slopeOfLogisticGate(const Expression& x, double linear, double cubic) {
  const Expression u = x * (x * x * cubic + linear);
  return u.sigmoid() * (x * (x * x * (3 * cubic) + linear) * (-u).sigmoid() + 1);
}

/// ln x, and 0 where a power has no slope along its exponent.
inline Expression logOfBase(const Expression& x) { return select(x > 0, x, 1).log(); }

inline Expression shareOfLarger(const Expression& x, const Expression& y, const Expression& g) {
  return select(x == y, g * 0.5, select(x > y, g, 0));
}

inline Expression overSquaredRadius(const Expression& term, const Expression& x, const Expression& y) {
  return call(BuiltIn::divide_no_nan, {term, x * x + y * y});
}

/// The elements that equal their slice's result z share g evenly. A NaN is always such an element.
template <class Total>
Expression sharedAmongTies(const Expression& x, const Expression& z, const Expression& g, const Total& total) {
  const Expression tied = x == z || x != x;  // NOLINT(misc-redundant-expression)
  return select(tied, g / total(tied.cast(x.dataType())), 0);
}

/// Half the variance's slope. Centring twice takes out what the mean lost in rounding.
inline Expression deviationShare(const Point& at) {
  const Expression count = at.total(call(BuiltIn::assign, {at.x, numberLike(1, at.x)}));
  const Expression rough = at.x - at.total(at.x / count);
  return (rough - at.total(rough / count)) / (count - at.t[0]);
}

/// A slice's softmax. Dividing by the sum takes out what z lost in rounding.
inline Expression shareOfExponentials(const Point& at) {
  const Expression weight = select(at.x == -HUGE_VAL, 0, (at.x - select(at.z == -HUGE_VAL, 0, at.z)).exp());
  return call(BuiltIn::divide_no_nan, {weight, at.total(weight)});
}

}  // namespace sd::ops
