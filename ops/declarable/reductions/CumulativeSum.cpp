// cumsum(x). The axes may be input 1.
#include "libnd4j/Types.h"
#include "loops/kernels/Rows.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

class CumulativeSum final : public BuiltInDefinition {
 public:
  explicit CumulativeSum(const OpRow& row)
      : BuiltInDefinition(row, {.inputs = 1, .optionalInputs = 1, .inplace = true}) {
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

  bool gradientReadsOperands() const override { return false; }

  void gradient(Backward& backward) const override {
    const auto& p = backward.parameters.as<schema::Scan>();
    backward.gradients[0] =
        call(*this, backward.withParameters({backward.g()}), schema::Scan{p.exclusive, !p.fromEnd, p.axes});
  }

 private:
  FunctorId functor_ = functorNamed("CumulativeSum");
};

}  // namespace

Definition defineCumulativeSum(const OpRow& row) { return std::make_unique<CumulativeSum>(row); }

}  // namespace sd::ops
