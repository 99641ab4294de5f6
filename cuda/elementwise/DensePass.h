// The launch of a dense kernel, for the jobs that suit one.
#pragma once

#include <optional>

#include "cuda/elementwise/DenseLaunch.h"
#include "cuda/kernels/KernelSet.h"
#include "loops/kernels/LoopNest.h"

namespace sd::cuda {

class DensePass {
 public:
  /// Empty if the job needs the general kernel.
  static std::optional<DensePass> of(Job job);

  void queue(const Bindings& bindings) const;

 private:
  /// The number of an operand, and how far its walk starts from its element at index 0.
  struct Address {
    int operand = kNoBuffer;
    Long shift = 0;
  };

  DensePass() = default;

  DenseEntry kernel_;
  DenseLaunch launch_{};
  Long blocks_ = 0;
  std::array<Address, kMaxOperands> addresses_;
  /// The input that is a scalar of the host, if any, with its type, the one that it is rounded to, and the compute
  /// type.
  int hostInput_ = kNoInput;
  std::array<DataType, 3> hostTypes_{};
};

}  // namespace sd::cuda
