#include "loops/kernels/Job.h"

#include "libnd4j/Types.h"

namespace sd {

Job::Job(const Elementwise& kernel, const Operands& operands, const ShapeInfo& fullShape)
    : Elementwise(kernel), domain(&fullShape) {
  for (int i = 0; i < inputCount; ++i) inputs[i] = &operands.inputs[i];
  for (int i = 0; i < kMaxOutputs; ++i) {
    if (operands.outputs[i].buffer != kNoBuffer) outputs[i] = &operands.outputs[i];
  }
}

Long costOf(const Kernels* loops, bool gradients, DataType computeType) {
  const Long cost = loops == nullptr ? 1 : loops->cost;
  return cost * (gradients ? 2 : 1) * (sizeOf(computeType) == 8 ? 2 : 1);
}

Job copyJob(const Tensor& source, const Tensor& target) {
  Job job(nullptr, target.shape);
  job.computeType = job.termType = source.dataType();
  job.addInput(source, source.dataType());
  job.setOutput(0, target, target.dataType());
  return job;
}

Job sumJob(const Tensor& source, const Tensor& target, bool asFloats, Long divisor) {
  const DataType type = source.dataType();
  Job job = copyJob(source, target);
  job.computeType = asFloats && !isFloat(type) ? DataType::DOUBLE : addingType(type);
  job.termType = job.computeType;
  job.domain = &source.shape;
  job.divisor = static_cast<double>(divisor);
  return job;
}

}  // namespace sd
