// The entry point of an elementwise kernel on a GPU.
#pragma once

#include <cub/block/block_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "cuda/kernels/ElementKernel.h"

namespace sd::cuda {

template <class Sum>
__device__ Sum sumOverSegment(Sum value, int segmentThreads) {
  using Block = cub::BlockReduce<Sum, kBlockThreads>;
  using Warp = cub::WarpReduce<Sum>;
  __shared__ typename Block::TempStorage block;
  __shared__ typename Warp::TempStorage warps[kBlockThreads / kWarpThreads];
  if (segmentThreads == kBlockThreads) return Block(block).Sum(value);
  const int isHead = (threadIdx.x & (segmentThreads - 1)) == 0;
  return Warp(warps[threadIdx.x / kWarpThreads]).HeadSegmentedSum(value, isHead);
}

template <class Kernel>
__global__ void __launch_bounds__(kBlockThreads, Kernel::kResidentBlocks)
    elements(const __grid_constant__ Launch launch) {
  if constexpr (!Kernel::kCanSum) {
    Kernel::compute(launch, blockIdx.x, threadIdx.x, nullptr);
  } else {
    __shared__ typename Kernel::SharedSums sums;
    Kernel::compute(launch, blockIdx.x, threadIdx.x, &sums);
    if (launch.summing == Summing::None) return;
    SD_ROLLED for (int which = 0; which < Kernel::sumCount(launch); ++which) {
      // The first barrier publishes the sums; the later ones free CUB's storage for its next use.
      __syncthreads();
      const auto sum = sumOverSegment(sums[which][threadIdx.x], launch.segmentThreads());
      Kernel::writeSum(launch, blockIdx.x, threadIdx.x, which, sum);
    }
  }
}

}  // namespace sd::cuda
