// The entry point of every kernel, and its launch. A kernel is a class with:
//
//   Argument        what a launch passes to all its threads, by value
//   kRegisters      the most that a thread may take
//   run(argument)   a thread's work
#pragma once

#include <cuda_runtime.h>

#include <array>

#include "cuda/kernels/Grid.h"
#include "cuda/kernels/Unrolling.h"

namespace sd::cuda {

template <class Kernel>
__global__ void __maxnreg__(Kernel::kRegisters) entry(const typename Kernel::Argument __grid_constant__ argument) {
  Kernel::run(argument);
}

/// Queues the kernel on the call's stream.
template <class Kernel>
void launch(const Grid& grid, const typename Kernel::Argument& argument) {
  static_assert(sizeof argument <= 32764, "CUDA takes no larger argument");
  std::array<void*, 1> arguments{const_cast<typename Kernel::Argument*>(&argument)};
  check(cudaLaunchKernel(entry<Kernel>, static_cast<unsigned>(grid.blocks), grid.threads, arguments.data(),
                         grid.sharedBytes, stream()),
        "launch a kernel");
}

}  // namespace sd::cuda
