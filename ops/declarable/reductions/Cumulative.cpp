// cumsum(x) and cumprod(x). The axes may be input 1.
#include "libnd4j/Types.h"
#include "loops/kernels/Rows.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

class Cumulative : public BuiltInDefinition {
 public:
  explicit Cumulative(const OpRow& row)
      : BuiltInDefinition(row, {.inputs = 1, .optionalInputs = 1, .inplace = true}),
        functor_(functorNamed(row.functor)) {
    deriveGradientOp();
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    const std::optional<AxisValues> axes = call.integers(1, call.as<schema::Scan>().axes, "the axes");
    if (axes.has_value() && x.ranked) axisSetOf(*axes, x.rank());
    outputs.emplace(x.as(accumulatedType(call, call.as<schema::Scan>().resultType, x.type)));
  }

  void lower(const BoundCall& call) const override {
    const auto& p = call.as<schema::Scan>();
    const Tensor& x = call.input(0);
    if (x.isEmpty()) return;
    const AxisSet axes = axisSetOf(call.knownIntegers(1, p.axes, "the axes"), x.rank());
    const Attributes flags{p.exclusive ? 1.0 : 0.0, p.fromEnd ? 1.0 : 0.0};
    lowerRows(call.lowering, {functor_, addingType(x.dataType()), {x}, axes, call.output(), flags});
  }

 protected:
  /// For each element, the sum of the terms at the results that it goes into.
  static Expression sumOverResults(const Expression& terms, const Backward& backward) {
    const auto& p = backward.parameters.as<schema::Scan>();
    return call(BuiltIn::cumsum, backward.withParameters({terms}), schema::Scan{p.exclusive, !p.fromEnd, p.axes});
  }

 private:
  FunctorId functor_;
};

class CumulativeSum final : public Cumulative {
 public:
  using Cumulative::Cumulative;

  bool gradientReadsOperands() const override { return false; }
  void gradient(Backward& backward) const override { backward.gradients[0] = sumOverResults(backward.g(), backward); }
};

class CumulativeProduct final : public Cumulative {
 public:
  using Cumulative::Cumulative;

  /// Each product is divided by the element again. A row's first zero counts as 1 for that, and later zeros have no
  /// say.
  void gradient(Backward& backward) const override {
    const auto& p = backward.parameters.as<schema::Scan>();
    const Expression& x = backward.inputs[0];
    const auto totalFor = [&](const Expression& factors) {
      return sumOverResults(backward.g() * call(*this, backward.withParameters({factors}), p), backward);
    };
    const Expression isZero = x == 0;
    const Expression zerosBefore = call(BuiltIn::cumsum, backward.withParameters({isZero.as(DataType::INT64)}),
                                        schema::Scan{true, p.fromEnd, p.axes});
    const Expression isFirstZero = isZero && zerosBefore == 0;
    backward.gradients[0] =
        select(isFirstZero, totalFor(select(isFirstZero, 1, x)), select(isZero, 0, totalFor(x) / select(isZero, 1, x)));
  }
};

}  // namespace

Definition defineCumulativeSum(const OpRow& row) { return std::make_unique<CumulativeSum>(row); }
Definition defineCumulativeProduct(const OpRow& row) { return std::make_unique<CumulativeProduct>(row); }

}  // namespace sd::ops
