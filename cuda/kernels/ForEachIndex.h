// Launches a function that has a thread for each index.
#pragma once

#include "cuda/kernels/Entry.h"
#include "libnd4j/Memory.h"

namespace sd::cuda {

template <class Function>
struct ForEachIndex {
  static constexpr int kRegisters = 128;

  struct Argument {
    Long count;
    Function function;
  };

  SD_DEVICE static void run(const Argument& all) {
    const Long index = Long{blockIdx.x} * kBlockThreads + threadIdx.x;
    if (index < all.count) all.function(index);
  }
};

/// Queues `function(index)` for each index below `count`, on the call's stream.
template <class Function>
void launchForEachIndex(Long count, const Function& function) {
  launch<ForEachIndex<Function>>({divideUp(count, kBlockThreads)}, {count, function});
}

}  // namespace sd::cuda
