// How threads work together: within a warp, within a block, and across the blocks of a launch.
#pragma once

#include <bit>

#include "cuda/kernels/Entry.h"
#include "cuda/kernels/GlobalMemory.h"

namespace sd::cuda {

/// A block's Grid::sharedBytes.
extern __shared__ uint4 sharedMemory[];  // NOLINT(modernize-avoid-c-arrays): CUDA's only form

template <class T>
SD_DEVICE T& inSharedMemory(uint32_t offset) {
  return *reinterpret_cast<T*>(reinterpret_cast<std::byte*>(sharedMemory) + offset);
}

/// The value of the warp's thread `lane`. All the warp's threads must call it.
template <class Value>
SD_DEVICE Value shuffled(const Value& value, int lane) {
  auto words = std::bit_cast<std::array<uint32_t, sizeof(Value) / sizeof(uint32_t)>>(value);
  SD_UNROLLED for (uint32_t& word : words) word = __shfl_sync(~0U, word, lane);
  return std::bit_cast<Value>(words);
}

/// Counts this block in, and tells whether it is the last of `blocks` to arrive. That block then sees all that the
/// others wrote before they arrived. `clearCounters` sets the counter up, and all the block's threads must call this.
SD_DEVICE bool arrivesLast(uint32_t* counter, Long blocks) {
  __syncthreads();
  bool isLast = false;
  if (threadIdx.x == 0) {
    __threadfence();
    isLast = atomicAdd(&inGlobalMemory<uint32_t>(counter), 1) == blocks - 1;
    __threadfence();
  }
  return __syncthreads_or(isLast) != 0;
}

}  // namespace sd::cuda
