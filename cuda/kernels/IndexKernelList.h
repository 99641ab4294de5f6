// The kernels that have a thread for each index.
#pragma once

#include "cuda/kernels/IndexKernels.h"
#include "cuda/kernels/RankKernels.h"
#include "cuda/kernels/WindowKernels.h"

namespace sd::cuda {

/// Queues `Kernel::run(launch, index)` for each index below `launch.threads`, on the call's stream.
template <class Kernel>
void launchForEachIndex(const typename Kernel::Argument& launch);

}  // namespace sd::cuda

// clang-format off
#define SD_KERNELS_ON_KEYS(KERNEL, KEY)                                \
  KERNEL(MakeKeys<KEY>) KERNEL(PickRank<KEY>) KERNEL(MakeTargets<KEY>) \
  KERNEL(AddRuns<float, KEY>) KERNEL(AddRuns<double, KEY>) KERNEL(AddRuns<uint64_t, KEY>)

#define SD_INDEX_KERNELS(KERNEL)                                                                     \
  KERNEL(Gather<uint8_t>) KERNEL(Gather<uint16_t>) KERNEL(Gather<uint32_t>) KERNEL(Gather<uint64_t>) \
  KERNEL(Pool<float>) KERNEL(Pool<double>) KERNEL(Fold<float>) KERNEL(Fold<double>)                  \
  KERNEL(Gather<__uint128_t>) SD_KERNELS_ON_KEYS(KERNEL, uint64_t) SD_KERNELS_ON_KEYS(KERNEL, __uint128_t)
// clang-format on

#define SD_INSTANTIATE_LAUNCHER(...) template void launchForEachIndex<__VA_ARGS__>(const __VA_ARGS__::Argument&);
