// The stand-in's half of cuda/kernels/ForEachIndex.h.

#include "cuda/kernels/ForEachIndex.h"

#include "StandIn.h"

void sd::cuda::forEachIndexOnHost(Long count, const std::function<void(Long)>& function) {
  standin::launch(stream(), divideUp(count, kBlockThreads), [=](uint32_t block, bool /*backwards*/) {
    const Long first = Long{block} * kBlockThreads;
    for (Long index = first; index < std::min(first + kBlockThreads, count); ++index) function(index);
  });
}
