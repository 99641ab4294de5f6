#include <cub/device/device_radix_sort.cuh>

#include "cuda/Runtime.h"
#include "cuda/kernels/IndexEntry.h"
#include "cuda/kernels/RankKernels.h"

namespace sd::cuda {

template <class Key>
void RankSteps<Key>::makeKeys(const RankLaunch<Key>& launch) {
  launchForEachIndex<MakeKeys<Key>>(launch);
}

template <class Key>
void RankSteps<Key>::pickRank(const RankLaunch<Key>& launch) {
  launchForEachIndex<PickRank<Key>>(launch);
}

template <class Key>
Key* RankSteps<Key>::sort(void* work, size_t& workBytes, Key* keys, Key* spare, Long count, int bits) {
  cub::DoubleBuffer<Key> buffers(keys, spare);
  check(cub::DeviceRadixSort::SortKeys(work, workBytes, buffers, count, 0, bits, stream()), "sort");
  return buffers.Current();
}

template struct RankSteps<uint64_t>;
template struct RankSteps<__uint128_t>;

}  // namespace sd::cuda
