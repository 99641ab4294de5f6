// quantile(x), as NumPy defines it.

#include "libnd4j/Printable.h"
#include "libnd4j/Types.h"
#include "ops/declarable/ShapedFormula.h"
#include "ops/declarable/reductions/ReducedAxes.h"

namespace sd::ops {
namespace {

enum class QuantileMethod { Linear, Midpoint, Lower, Higher, Nearest };

QuantileMethod methodOf(const schema::Quantile& p) {
  constexpr std::array<std::string_view, 5> kNames{"linear", "midpoint", "lower", "higher", "nearest"};
  if (p.method.empty()) return QuantileMethod::Linear;
  const std::string name = textOf(p.method);
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end())
    refuse("the method must be linear, lower, higher, nearest or midpoint, not '", printable(name), "'");
  return static_cast<QuantileMethod>(found - kNames.begin());
}

/// Where the quantile lies among that many sorted elements, counted from 0.
double placeOf(const schema::Quantile& p, Long count) {
  const double place = p.q * static_cast<double>(count - 1);
  // clang-format off
  switch (methodOf(p)) {
    case QuantileMethod::Linear:   return place;
    case QuantileMethod::Midpoint: return (std::floor(place) + std::ceil(place)) / 2;
    case QuantileMethod::Lower:    return std::floor(place);
    case QuantileMethod::Higher:   return std::ceil(place);
    default:                       return place - std::remainder(place, 1);
  }
  // clang-format on
}

class Quantile final : public ShapedFormula {
 public:
  explicit Quantile(const OpRow& row) : ShapedFormula(row, {.inputs = 1}) {}

  void infer(const Call& call, Shapes& outputs) const override {
    outputs.emplace(resultFor(call.inputs[0], call.as<schema::Quantile>()));
  }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const auto& p = parameters.as<schema::Quantile>();
    const Expression& x = inputs[0];
    const PartialShape shape(x.dataType(), knownExtents(x));
    const PartialShape result = resultFor(shape, p);
    if (result.length() == 0) return {x.as(result.type).reshape(result.extents)};
    if (shape.length() == 0) refuse("an empty slice has no quantile");
    const double place = placeOf(p, shape.length() / result.length());
    const auto rank = static_cast<Long>(place);
    const auto elementAt = [&](Long at) {
      return call(BuiltIn::order_statistic, {x}, schema::OrderStatistic{at, p.axes}).reshape(result.extents);
    };
    const double share = place - static_cast<double>(rank);
    if (share == 0) return {elementAt(rank).as(result.type)};
    const Expression low = elementAt(rank).as(DataType::DOUBLE);
    const Expression high = elementAt(rank + 1).as(DataType::DOUBLE);
    const Expression blended = call(BuiltIn::blend, {low, high}, schema::TwoNumbers{1 - share, share});
    if (share == 0.5) return {blended.as(result.type)};
    // A step from the nearer element keeps the quantiles in order, where the gap is finite.
    const Expression gap = high - low;
    return {
        select(gap.isFinite(), share < 0.5 ? low + gap * share : high - gap * (1 - share), blended).as(result.type)};
  }

 private:
  static PartialShape resultFor(const PartialShape& x, const schema::Quantile& p) {
    if (!(p.q >= 0 && p.q <= 1)) refuse("q must be from 0 to 1, not ", p.q);
    const bool interpolates = methodOf(p) <= QuantileMethod::Midpoint;
    return ReducedAxes(x, p.axes).result(interpolates ? floatType(x.type) : x.type, p.keepDims);
  }
};

}  // namespace

Definition defineQuantile(const OpRow& row) { return std::make_unique<Quantile>(row); }

}  // namespace sd::ops
