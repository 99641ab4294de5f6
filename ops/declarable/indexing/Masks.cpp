// The ops that take a mask.

#include "loops/kernels/TrueIndices.h"

#include "ops/declarable/indexing/Places.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::ops {
namespace {

class CountTrueOp final : public BuiltInDefinition {
 public:
  explicit CountTrueOp(const OpRow& row) : BuiltInDefinition(row, {.inputs = 1}) {}

  void infer(const Call& /*call*/, Shapes& outputs) const override {
    outputs.emplace(PartialShape(DataType::INT64, {}));
  }

  void lower(const BoundCall& call) const override {
    if (!call.lowering.device.isHost()) return BuiltInDefinition::lower(call);
    call.lowering.run(CountTrue{}, call.tensors, {call.output()});
  }

  Expressions formula(ListView<Expression> inputs, const Parameters& /*parameters*/) const override {
    return {inputs[0].as(DataType::BOOL).sum()};
  }

  Flow flow() const override { return Flow::Stopped; }
};

/// true_indices(mask, count): the indices of the mask's true elements, of which there are `count`.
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

Expressions pick(ListView<Expression> inputs, const Parameters& /*parameters*/) {
  const Expression& x = inputs[0];
  const Expression& mask = inputs[1];
  const int rank = knownRankOf(mask, 0, "the mask");
  if (x.shape().ranked && !hasFirstExtentsOf(mask.shape(), x.shape()))
    refuse("the mask must have the first extents of the array");
  const Expression fitted = mask.shape().isComplete() && x.shape().isComplete()
                                ? mask
                                : call(BuiltIn::broadcast_to, {mask, extentsBetween(x, 0, rank)});
  return {reshapedTo(x, {lengthBetween(x, 0, rank), extentsBetween(x, rank)}).gather(placesOf(fitted.reshape({-1})))};
}

}  // namespace

Definition defineCountTrue(const OpRow& row) { return std::make_unique<CountTrueOp>(row); }
Definition defineTrueIndices(const OpRow& row) { return std::make_unique<TrueIndicesOp>(row); }
Definition definePick(const OpRow& row) { return compositeOf(row, {.inputs = 2}, pick); }

}  // namespace sd::ops
