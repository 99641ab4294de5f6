// The entry point of a kernel on rows on a GPU.
#pragma once

#include <cub/block/block_scan.cuh>
#include <cub/util_ptx.cuh>

#include "cuda/kernels/RowLaunch.h"
#include "cuda/kernels/Unrolling.h"

namespace sd::cuda {

struct ThreadTeam {
  int size;

  template <class Value>
  struct Own {
    Value value;

    __device__ Value& operator[](int /*member*/) { return value; }
  };

  template <class Work>
  __device__ void each(Work work) const {
    work(threadIdx.x & (size - 1));
  }

  /// For a team of one, or of kBlockThreads.
  template <class ValueOf, class Use>
  __device__ auto scan(ValueOf valueOf, Use use) const {
    const int member = threadIdx.x & (size - 1);
    auto total = valueOf(member);
    using Sum = decltype(total.value);
    Sum before = 0;
    if (size > 1) {
      using Scan = cub::BlockScan<Sum, kBlockThreads>;
      __shared__ typename Scan::TempStorage storage;
      // It waits for the readers of an earlier call.
      __syncthreads();
      Scan(storage).ExclusiveSum(Sum{total.value}, before, total.value);
    }
    use(member, before);
    return total;
  }

  /// A butterfly within each warp, after which every thread merges the warps' states in the same order.
  template <class PartOf, class Merge>
  __device__ auto combine(PartOf partOf, Merge merge) const {
    auto state = partOf(threadIdx.x & (size - 1));
    const int lane = threadIdx.x % kWarpThreads;
    const int inWarp = size < kWarpThreads ? size : kWarpThreads;
    const unsigned members = ~0U >> (kWarpThreads - inWarp) << (lane & -inWarp);
    for (int distance = 1; distance < inWarp; distance *= 2)
      state = merge(state, cub::ShuffleIndex<kWarpThreads>(state, lane ^ distance, members));
    if (size <= kWarpThreads) return state;

    __shared__ decltype(state) warps[kBlockThreads / kWarpThreads];
    // The first barrier waits for the readers of an earlier call.
    __syncthreads();
    if (lane == 0) warps[threadIdx.x / kWarpThreads] = state;
    __syncthreads();
    state = warps[0];
    SD_ROLLED for (int warp = 1; warp < size / kWarpThreads; ++warp) state = merge(state, warps[warp]);
    return state;
  }
};

template <class Kernel>
__global__ void __launch_bounds__(kBlockThreads) rows(const __grid_constant__ RowLaunch launch) {
  const int teams = launch.teams();
  const Long first = Long{blockIdx.x} * teams + (threadIdx.x >> launch.teamBits);
  for (Long unit = first; unit < launch.units; unit += launch.blocks * teams)
    Kernel::run(launch.rows, unit, ThreadTeam{launch.teamThreads()});
}

}  // namespace sd::cuda
