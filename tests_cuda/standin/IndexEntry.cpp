// The twin of cuda/kernels/IndexEntry.cu.
#include <algorithm>

#include "cuda/Runtime.h"
#include "cuda/kernels/IndexKernelList.h"
#include "cuda/kernels/Launch.h"
#include "libnd4j/Memory.h"
#include "standin/StandIn.h"

namespace sd::cuda {

template <class Kernel>
void launchForEachIndex(const typename Kernel::Argument& launch) {
  standin::launch(stream(), divideUp(launch.threads, kBlockThreads), [launch](uint32_t block, bool /*backwards*/) {
    const Long first = Long{block} * kBlockThreads;
    for (Long index = first; index < std::min(first + kBlockThreads, launch.threads); ++index)
      Kernel::run(launch, index);
  });
  check(cudaGetLastError(), "launch a kernel");
}

SD_INDEX_KERNELS(SD_INSTANTIATE_LAUNCHER)

}  // namespace sd::cuda
