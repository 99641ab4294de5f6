// true_indices(mask, count): the indices of the mask's true elements, of which there are `count`.

#include "loops/kernels/TrueIndices.h"

#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

class TrueIndicesOp final : public BuiltInDefinition {
 public:
  explicit TrueIndicesOp(const OpRow& row) : BuiltInDefinition(row, {.inputs = 2}) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 0 ? Role::Condition : Role::Parameter;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& mask = call.inputs[0];
    const std::optional<AxisValues> given = call.integers(1, {}, "the count");
    const Long most = mask.isComplete() ? mask.length() : std::numeric_limits<Long>::max();
    if (given.has_value() && (given->size() != 1 || (*given)[0] < 0 || (*given)[0] > most))
      refuse("the count must be one number from 0 to the mask's length, not ", ListView<Long>(*given));
    outputs.emplace(PartialShape(DataType::INT64,
                                 {mask.ranked ? mask.rank() : kUnknown, given.has_value() ? (*given)[0] : kUnknown}));
  }

  void lower(const BoundCall& call) const override {
    call.lowering.run(TrueIndices{AxisValues(call.input(0).extents()), call.output().extent(1)}, {call.input(0)},
                      {call.output()});
  }

  Flow flow() const override { return Flow::Stopped; }
};

}  // namespace

Definition defineTrueIndices(const OpRow& row) { return std::make_unique<TrueIndicesOp>(row); }

}  // namespace sd::ops
