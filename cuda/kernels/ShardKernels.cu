// The kernels of the shard SD_SHARD.
#include "cuda/Runtime.h"
#include "cuda/kernels/ElementEntry.h"
#include "cuda/kernels/RowEntry.h"
#include "cuda/kernels/ShardKernels.h"

namespace sd::cuda {

template <class Kernel>
void launchElements(const Launch& launch) {
  elements<Kernel><<<launch.blocks, kBlockThreads, 0, stream()>>>(launch);
  check(cudaGetLastError(), "launch a kernel");
}

template <class Kernel>
void launchRows(const RowLaunch& launch) {
  rows<Kernel><<<static_cast<unsigned>(launch.blocks), launch.blockThreads(), 0, stream()>>>(launch);
  check(cudaGetLastError(), "launch a kernel");
}

template const KernelSet* kernelsOfShard<FunctorShard::SD_SHARD>();

}  // namespace sd::cuda
