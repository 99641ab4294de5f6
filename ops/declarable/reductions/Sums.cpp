// reduce_sum and reduce_mean. A sum is a copy into a broadcast output, and its gradient a copy from a broadcast input.
#include "libnd4j/Types.h"
#include "loops/kernels/RowJob.h"
#include "ops/ElementJobs.h"
#include "ops/declarable/BuiltInDefinition.h"
#include "ops/declarable/reductions/ReducedAxes.h"

namespace sd::ops {
namespace {

class SumGradient final : public BuiltInDefinition {
 public:
  SumGradient(const OpDefinition& forward, bool mean)
      : BuiltInDefinition(gradientNameOf(forward), {.inputs = 2, .optionalInputs = 1}),
        forward_(forward),
        mean_(mean) {}

  Role roleOf(int input, int /*inputCount*/, const Arguments& /*arguments*/) const override {
    return input == 0 ? Role::Prototype : input == 1 ? Role::Operand : Role::Parameter;
  }

  void infer(const Call& call, Shapes& outputs) const override { outputs.emplace(reductionGradientShape(call)); }

  void lower(Lowering& lowering) const override {
    const NDArray& dx = *lowering.outputs[0];
    requireFloatGradient(lowering.call.inputs[0].type, &dx);
    if (dx.isEmpty()) return;
    const ReducedAxes axes = knownAxes(lowering.call, 2);
    const NDArray* g = &axes.kept(lowering, lowering.call.array(1));
    if (mean_) {
      const NDArray& share = lowering.temporary(g->shape().denseAs(dx.dataType()));
      lowering.run(sumJob(*g, share, true, axes.sliceLength()));
      g = &share;
    }
    lowering.run(copyJob(*g, dx));
  }

  bool fuses(const Call& /*call*/) const override { return true; }
  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    backward.gradients[1] = call(forward_, backward.withParameters({backward.g()}), backward.arguments);
  }

 private:
  const OpDefinition& forward_;
  bool mean_;
};

class Sum final : public BuiltInDefinition {
 public:
  Sum(const OpRow& row, bool mean) : BuiltInDefinition(row, {.inputs = 1, .optionalInputs = 1}), mean_(mean) {
    gradientOp_ = std::make_unique<SumGradient>(*this, mean);
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const DataType type = call.inputs[0].type;
    outputs.emplace(reducedShape(call, 1, mean_ ? floatType(type) : accumulatedType(call, type)));
  }

  void lower(Lowering& lowering) const override {
    if (lowering.outputs[0]->isEmpty()) return;
    const ReducedAxes axes = knownAxes(lowering.call, 1);
    const NDArray& z = axes.kept(lowering, *lowering.outputs[0]);
    const NDArray& x = lowering.call.array(0);
    const Long divisor = mean_ ? axes.sliceLength() : 1;
    if (!suitsRowKernel(x, z, axes)) return lowering.run(sumJob(x, z, mean_, divisor));
    run(RowJob{functor_, DataType::FLOAT32, {&x}, axes.set(), &z, {static_cast<double>(divisor)}});
  }

  bool fuses(const Call& /*call*/) const override { return true; }

 private:
  /// A reducer keeps its sums in registers, where a job takes each tile through the cache. Only in float32 can it do
  /// without adding pairwise. An array without elements is a graph's, which wants a job to fuse.
  static bool suitsRowKernel(const NDArray& x, const NDArray& z, const ReducedAxes& axes) {
    constexpr Long kFewestElements = 1 << 15;
    constexpr Long kShortestRow = 32;
    if (x.lengthOf() < kFewestElements || !hasElements(x) || !x.device().isHost()) return false;
    const bool isFloat32 = x.dataType() == DataType::FLOAT32 && z.dataType() == DataType::FLOAT32;
    return isFloat32 && axes.sliceLength() >= kShortestRow && fillsVectors(x.shape(), axes.set());
  }

  FunctorId functor_ = functorNamed("DividedSum");
  bool mean_;
};

}  // namespace

Definition defineSum(const OpRow& row) { return std::make_unique<Sum>(row, false); }
Definition defineMean(const OpRow& row) { return std::make_unique<Sum>(row, true); }

}  // namespace sd::ops
