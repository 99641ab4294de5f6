// The kernels of the family SD_FAMILY.
#include "cuda/Runtime.h"
#include "cuda/kernels/ElementEntry.h"
#include "cuda/kernels/FamilyKernels.h"
#include "cuda/kernels/RowEntry.h"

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

template const KernelSet* kernelsOfFamily<FunctorFamily::SD_FAMILY>();

}  // namespace sd::cuda
