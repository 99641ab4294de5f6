// The twin of cuda/kernels/IndexKernels.cu.
#include "cuda/kernels/IndexKernels.h"

#include "standin/IndexEntry.h"

namespace sd::cuda {

void launchIndexed(const IndexedRows& rows) {
  chooseIndexKernel(rows,
                    [](auto kernel, const IndexLaunch& argument) { launchForEachIndex<decltype(kernel)>(argument); });
}

}  // namespace sd::cuda
