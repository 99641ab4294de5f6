// cumsum(x). The I arguments are exclusive, reverse and then the axes, unless those are input 1.
#include "libnd4j/Types.h"
#include "loops/kernels/RowJob.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

class CumulativeSum final : public BuiltInDefinition {
 public:
  explicit CumulativeSum(const OpRow& row)
      : BuiltInDefinition(row, {.inputs = 1, .optionalInputs = 1, .inplace = true, .iArguments = 2}) {
    deriveGradientOp();
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    const std::optional<AxisValues> axes = call.integers(1, call.arguments.i.subspan(2), "the axes");
    if (axes.has_value() && x.ranked) axisSetOf(*axes, x.rank());
    outputs.emplace(x.as(accumulatedType(call, x.type)));
  }

  void lower(Lowering& lowering) const override {
    const Call& call = lowering.call;
    const PartialShape& x = call.inputs[0];
    if (lowering.outputs[0]->isEmpty()) return;
    const DataType type = addingType(x.type);
    const AxisSet axes = axisSetOf(call.knownIntegers(1, call.arguments.i.subspan(2), "the axes"), x.rank());
    const Attributes flags{call.arguments.i[0] != 0 ? 1.0 : 0.0, call.arguments.i[1] != 0 ? 1.0 : 0.0};
    run(RowJob{functor_, type, {x.array}, axes, &lowering.withUnitAxes(*lowering.outputs[0], x.extents), flags});
  }

  bool gradientReadsOperands() const override { return false; }

  void gradient(Backward& backward) const override {
    std::vector<Long> opposite(backward.arguments.i.begin(), backward.arguments.i.end());
    opposite[1] = opposite[1] == 0 ? 1 : 0;
    backward.gradients[0] = call(*this, backward.withParameters({backward.g()}), {.i = opposite});
  }

 private:
  FunctorId functor_ = functorNamed("CumulativeSum");
};

}  // namespace

Definition defineCumulativeSum(const OpRow& row) { return std::make_unique<CumulativeSum>(row); }

}  // namespace sd::ops
