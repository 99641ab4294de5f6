// The elementwise and the fused kernel on a GPU.

#include "cuda/elementwise/DensePass.h"
#include "cuda/elementwise/GeneralPasses.h"
#include "cuda/runtime/GpuKernel.h"
#include "libnd4j/Refuse.h"

namespace sd::cuda {
namespace {

/// A hundred times what a GPU holds.
constexpr Long kMaxLength = Long{1} << 44;

ShapeInfo domainOf(const Operands& operands) {
  const ShapeInfo domain(DataType::BOOL, operands.domain);
  if (domain.length() > kMaxLength) refuse("a call on a GPU takes at most 2^44 elements, not ", domain.length());
  return domain;
}

/// The job as one step. A copy has none: its one register is loaded and stored.
FusedJob asFused(const Job& job) {
  FusedJob fused;
  FusedJob::Step step{{}, job.gradients, job.attributes, job.inputCount, {0, 1, 2, 3}};
  for (int i = 0; i < job.inputCount; ++i) {
    fused.inputs.push_back({job.inputVia[i], job.computeType});
    fused.registers.push_back({job.computeType, i});
  }
  for (int i = 0; i < kMaxOutputs; ++i) {
    fused.outputs.push_back({job.outputVia[i], job.termType, job.divisor});
    if (job.outputs[i] == nullptr) continue;
    if (job.loops != nullptr) fused.registers.push_back({job.termType});
    fused.registers.back().output = i;
    step.outputs[i] = static_cast<int>(fused.registers.size()) - 1;
  }
  if (job.loops != nullptr) {
    step.functor = FunctorId{job.loops->row};
    fused.steps.push_back(step);
  }
  return fused;
}

class GpuElementwise final : public GpuKernel {
 public:
  GpuElementwise(const Elementwise& kernel, const Operands& operands) : GpuKernel(operands) {
    if (kernel.loops != nullptr && kernel.loops->row < 0)
      refuseWith(ND4J_STATUS_VALIDATION, "these kernels are the host's alone, but the arrays are on a GPU");
    const ShapeInfo domain = domainOf(operands);
    const Job job(kernel, operands, domain);
    dense_ = DensePass::of(job);
    if (!dense_.has_value()) scratchBytes = general_.emplace(asFused(job), operands).scratchBytes;
  }

  GpuElementwise(const FusedJob& job, const Operands& operands) : GpuKernel(operands) {
    domainOf(operands);
    scratchBytes = general_.emplace(job, operands).scratchBytes;
  }

 private:
  void queue(const Bindings& bindings) const override {
    dense_.has_value() ? dense_->queue(bindings) : general_->queue(bindings);
  }

  std::optional<DensePass> dense_;
  std::optional<GeneralPasses> general_;
};

const GpuRegistration<Elementwise, GpuElementwise> kElementwise;
const GpuRegistration<FusedJob, GpuElementwise> kFusedJob;

}  // namespace
}  // namespace sd::cuda
