// reduce_sum and reduce_mean. A sum is a copy into a broadcast output, and its gradient a copy from a broadcast input.
#include "libnd4j/Types.h"
#include "loops/kernels/Rows.h"
#include "ops/ElementJobs.h"
#include "ops/declarable/BuiltInDefinition.h"
#include "ops/declarable/reductions/ReducedAxes.h"

namespace sd::ops {
namespace {

class SumGradient final : public BuiltInDefinition {
 public:
  SumGradient(const OpDefinition& forward, bool mean)
      : BuiltInDefinition(forward, {.inputs = 2, .optionalInputs = 1}), forward_(forward), mean_(mean) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 0 ? Role::Prototype : input == 1 ? Role::Operand : Role::Parameter;
  }

  void infer(const Call& call, Shapes& outputs) const override { outputs.emplace(reductionGradientShape(call)); }

  void lower(const BoundCall& call) const override {
    const Tensor& dx = call.output();
    requireFloatGradient(call.inputs[0].type, &dx);
    if (dx.isEmpty()) return;
    const ReducedAxes axes = knownAxes(call, 2);
    const Tensor g = axes.kept(call.input(1));
    if (!mean_) return call.lowering.copy(g, dx);
    const Tensor share = call.lowering.temporary(g.shape.denseAs(dx.dataType()));
    call.lowering.run(sumJob(g, share, true, axes.sliceLength()));
    call.lowering.copy(share, dx);
  }

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    backward.gradients[1] = call(forward_, backward.withParameters({backward.g()}), backward.parameters);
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
    outputs.emplace(reducedShape(
        call, 1, mean_ ? floatType(type) : accumulatedType(call, call.as<schema::Reduction>().resultType, type)));
  }

  void lower(const BoundCall& call) const override {
    if (call.output().isEmpty()) return;
    const ReducedAxes axes = knownAxes(call, 1);
    const Tensor z = axes.kept(call.output());
    const Tensor& x = call.input(0);
    const Long divisor = mean_ ? axes.sliceLength() : 1;
    // A program wants a job, which it can fuse.
    if (!call.lowering.isEager() || !suitsRowKernel(x, z, axes)) return call.lowering.run(sumJob(x, z, mean_, divisor));
    lowerRows(call.lowering, {functor_, DataType::FLOAT32, {x}, axes.set(), z, {static_cast<double>(divisor)}});
  }

 private:
  /// A reducer keeps its sums in registers, where a job takes each tile through the cache. Only in float32 can it do
  /// without adding pairwise.
  static bool suitsRowKernel(const Tensor& x, const Tensor& z, const ReducedAxes& axes) {
    constexpr Long kFewestElements = 1 << 15;
    constexpr Long kShortestRow = 32;
    if (x.length() < kFewestElements || !x.device.isHost()) return false;
    const bool isFloat32 = x.dataType() == DataType::FLOAT32 && z.dataType() == DataType::FLOAT32;
    return isFloat32 && axes.sliceLength() >= kShortestRow && fillsVectors(x.shape, axes.set());
  }

  FunctorId functor_ = functorNamed("DividedSum");
  bool mean_;
};

}  // namespace

Definition defineSum(const OpRow& row) { return std::make_unique<Sum>(row, false); }
Definition defineMean(const OpRow& row) { return std::make_unique<Sum>(row, true); }

}  // namespace sd::ops
