#pragma once

#include "loops/kernels/Job.h"

namespace sd::cpu {

/// A job on dense tensors of the loop's own types needs no loop nest: any range of its elements is one call of the
/// loop.
class DenseCall {
 public:
  static bool suits(const Job& job, char order) {
    bool all = job.loops != nullptr && job.divisor == 1;
    for (int i = 0; i < job.inputCount; ++i) {
      const Tensor& input = *job.inputs[i];
      all = all && isDirect(input, job.inputVia[i], job.computeType) &&
            (i == job.uniformInput || isWhole(input, job, order));
    }
    for (int i = 0; i < kMaxOutputs; ++i) {
      const Tensor* output = job.outputs[i];
      all = all &&
            (output == nullptr || (isDirect(*output, job.outputVia[i], job.termType) && isWhole(*output, job, order)));
    }
    return all;
  }

  /// Whether a job that copies is one move or one conversion of a dense block.
  static bool isOneCopy(const Job& job) {
    const Tensor& source = *job.inputs[0];
    const Tensor& target = *job.outputs[0];
    const char order = job.domain->order();
    return job.divisor == 1 && isDirect(source, job.inputVia[0], job.computeType) && isWhole(source, job, order) &&
           isDirect(target, job.outputVia[0], target.dataType()) && isWhole(target, job, order);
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
  static bool isDirect(const Tensor& tensor, DataType via, DataType loopType) {
    return tensor.dataType() == loopType && via == loopType && tensor.isAligned();
  }

  static bool isWhole(const Tensor& tensor, const Job& job, char order) {
    return tensor.length() == job.domain->length() && tensor.shape.isContiguous() && tensor.shape.order() == order;
  }

  const Elementwise& kernel_;
  std::array<const void*, kMaxInputs + 1> inputs_;
  std::array<void*, kMaxOutputs> outputs_;
};

}  // namespace sd::cpu
