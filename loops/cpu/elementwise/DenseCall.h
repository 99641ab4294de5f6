#pragma once

#include <array>
#include <cstddef>

#include "loops/cpu/elementwise/Schedule.h"
#include "loops/kernels/Job.h"
#include "sd/NDArray.h"

namespace sd::cpu {

/// A job on dense arrays of the loop's own types needs no plan: any range of its elements is one call of the loop.
class DenseCall {
 public:
  DenseCall(const Job& job, char order) : job_(job), isPossible_(job.kernels != nullptr && job.divisor == 1) {
    inputs_[job.inputCount] = &job.attributes;
    for (int i = 0; i < job.inputCount; ++i) inputs_[i] = blockOf(job.inputs[i], job.computeType, order);
    for (int i = 0; i < kMaxOutputs; ++i) outputs_[i] = blockOf(job.outputs[i], job.termType, order);
  }

  bool isPossible() const { return isPossible_; }

  void runAll() const { job_.loop()(inputs_.data(), outputs_.data(), job_.shape->length()); }

  void run(Long first, Long count) const {
    auto inputs = inputs_;
    auto outputs = outputs_;
    for (int i = 0; i < job_.inputCount; ++i) {
      if (!job_.inputs[i].uniform)
        inputs[i] = static_cast<const std::byte*>(inputs[i]) + first * sizeOf(job_.computeType);
    }
    for (void*& output : outputs) {
      if (output != nullptr) output = static_cast<std::byte*>(output) + first * sizeOf(job_.termType);
    }
    job_.loop()(inputs.data(), outputs.data(), count);
  }

 private:
  void* blockOf(const JobArray& given, DataType loopType, char order) {
    if (given.array == nullptr) return nullptr;
    const ShapeInfo& shape = given.array->shape();
    void* data = given.array->buffer();
    const bool isWhole = shape.length() == job_.shape->length() && shape.isContiguous() && shape.order() == order;
    isPossible_ = isPossible_ && shape.dataType() == loopType && given.via == loopType && isAligned(data, loopType) &&
                  (given.uniform || isWhole);
    return data;
  }

  const Job& job_;
  bool isPossible_;
  std::array<const void*, kMaxInputs + 1> inputs_;
  std::array<void*, kMaxOutputs> outputs_;
};

}  // namespace sd::cpu
