// tile(x). The repeats along each axis may be input 1.
#include "ops/ElementJobs.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

/// x and the result, with each axis of the result cut into its repeats and x's extent.
class Tiling {
 public:
  Tiling(const PartialShape& x, const std::optional<AxisValues>& repeats) : whole(x.as(x.type)) {
    whole.order = 'c';
    if (x.ranked && repeats.has_value() && (repeats->size() != x.rank() || x.shapeless))
      refuse("it takes a number of repeats for each axis");
    for (int axis = 0; axis < x.rank(); ++axis) {
      const Long count = repeats.has_value() ? (*repeats)[axis] : kUnknown;
      if (repeats.has_value() && count < 0) refuse("a number of repeats cannot be ", count);
      const Long extent = x.extents[axis];
      whole.extents[axis] = kUnknown;
      if (count == kUnknown || extent == kUnknown) continue;
      if (__builtin_mul_overflow(count, extent, &whole.extents[axis])) refuse("the tiled extent overflows");
      if (count != 1) addAxis(1, count);
      if (extent != 1) addAxis(extent, extent);
    }
  }

  PartialShape whole;
  std::vector<Long> own;
  std::vector<Long> repeated;

 private:
  void addAxis(Long ownExtent, Long repeatedExtent) {
    own.push_back(ownExtent);
    repeated.push_back(repeatedExtent);
  }
};

std::optional<AxisValues> repeatsOf(const Call& call, bool fed) {
  return call.integers(fed ? 1 : call.size(), call.as<schema::Tile>().repeats, "the repeats");
}

/// The op takes x, perhaps the repeats, and g.
class TileGradient final : public BuiltInDefinition {
 public:
  explicit TileGradient(const OpDefinition& forward) : BuiltInDefinition(forward, {.inputs = 2, .optionalInputs = 1}) {}

  Role roleOf(int input, int inputCount, const Parameters& /*parameters*/) const override {
    return input == 0 ? Role::Prototype : input == inputCount - 1 ? Role::Operand : Role::Parameter;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    requireShape(call.inputs.back(), Tiling(x, repeatsOf(call, call.size() > 2)).whole, "the upstream gradient");
    outputs.emplace(x.as(x.type));
  }

  void lower(const BoundCall& call) const override {
    requireFloatGradient(call.inputs[0].type, call.outputs[0]);
    if (call.output().isEmpty()) return;
    const Tiling tiling(call.inputs[0], repeatsOf(call, call.size() > 2));
    if (!tiling.whole.isComplete()) refuse("the data of the repeats is a null pointer");
    call.lowering.run(
        sumJob(call.tensors.back().reshaped(tiling.repeated), call.output().reshaped(tiling.own), true, 1));
  }

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    backward.gradients.back() = call(BuiltIn::tile, backward.withParameters({backward.g()}), backward.parameters);
  }
};

class Tile final : public BuiltInDefinition {
 public:
  explicit Tile(const OpRow& row) : BuiltInDefinition(row, {.inputs = 1, .optionalInputs = 1}) {
    gradientOp_ = std::make_unique<TileGradient>(*this);
  }

  void infer(const Call& call, Shapes& outputs) const override {
    outputs.emplace(Tiling(call.inputs[0], repeatsOf(call, call.size() > 1)).whole);
  }

  void lower(const BoundCall& call) const override {
    if (call.output().isEmpty()) return;
    const Tiling tiling(call.inputs[0], repeatsOf(call, call.size() > 1));
    call.lowering.copy(call.input(0).reshaped(tiling.own), call.output().reshaped(tiling.repeated));
  }

  bool gradientReadsOperands() const override { return false; }

  void gradient(Backward& backward) const override {
    std::vector<Expression> inputs = backward.inputs;
    inputs.push_back(backward.g());
    backward.gradients[0] = call(*gradientOp(), inputs, backward.parameters);
  }
};

}  // namespace

Definition defineTile(const OpRow& row) { return std::make_unique<Tile>(row); }

}  // namespace sd::ops
