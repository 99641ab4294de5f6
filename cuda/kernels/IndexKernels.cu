#include "cuda/kernels/IndexEntry.h"
#include "cuda/kernels/IndexKernels.h"

namespace sd::cuda {

void launchIndexed(const IndexedRows& rows) {
  chooseIndexKernel(rows,
                    [](auto kernel, const IndexLaunch& argument) { launchForEachIndex<decltype(kernel)>(argument); });
}

}  // namespace sd::cuda
