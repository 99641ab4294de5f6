#pragma once

#include "loops/kernels/Job.h"

namespace sd::cpu {

/// A job on dense tensors of the loop's own types needs no loop nest: any range of its elements is one call of the loop.
class DenseCall {
 public:
  static bool suits(const Job& job, char order) {
    const auto isDirect = [&](const Tensor& tensor, DataType via, DataType loopType, bool uniform) {
      const ShapeInfo& shape = tensor.shape;
      const bool isWhole = shape.length() == job.domain->length() && shape.isContiguous() && shape.order() == order;
      return shape.dataType() == loopType && via == loopType && tensor.isAligned() && (uniform || isWhole);
    };
    bool all = job.loops != nullptr && job.divisor == 1;
    for (int i = 0; i < job.inputCount; ++i)
      all = all && isDirect(*job.inputs[i], job.inputVia[i], job.computeType, i == job.uniformInput);
    for (int i = 0; i < kMaxOutputs; ++i)
      all = all && (job.outputs[i] == nullptr || isDirect(*job.outputs[i], job.outputVia[i], job.termType, false));
    return all;
  }

  /// `operands` has the address of each input, and then those of both outputs.
  DenseCall(const Elementwise& kernel, std::byte* const* operands) : kernel_(kernel) {
    for (int i = 0; i < kernel.inputCount; ++i) inputs_[i] = operands[i];
    inputs_[kernel.inputCount] = &kernel.attributes;
    for (int i = 0; i < kMaxOutputs; ++i) outputs_[i] = operands[kernel.inputCount + i];
  }

  void run(Long length) const { kernel_.loop()(inputs_.data(), outputs_.data(), length); }

  void run(Long first, Long count) const {
    auto inputs = inputs_;
    auto outputs = outputs_;
    for (int i = 0; i < kernel_.inputCount; ++i) {
      if (i != kernel_.uniformInput)
        inputs[i] = static_cast<const std::byte*>(inputs[i]) + first * sizeOf(kernel_.computeType);
    }
    for (void*& output : outputs) {
      if (output != nullptr) output = static_cast<std::byte*>(output) + first * sizeOf(kernel_.termType);
    }
    kernel_.loop()(inputs.data(), outputs.data(), count);
  }

 private:
  const Elementwise& kernel_;
  std::array<const void*, kMaxInputs + 1> inputs_;
  std::array<void*, kMaxOutputs> outputs_;
};

}  // namespace sd::cpu
