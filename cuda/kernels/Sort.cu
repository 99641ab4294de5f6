#include <cub/device/device_radix_sort.cuh>

#include "cuda/kernels/Sort.h"
#include "cuda/runtime/Runtime.h"

namespace sd::cuda {

template <class Key>
Key* sortKeys(void* work, size_t& workBytes, Key* keys, Key* spare, Long count, int bits) {
  cub::DoubleBuffer<Key> buffers(keys, spare);
  check(cub::DeviceRadixSort::SortKeys(work, workBytes, buffers, count, 0, bits, stream()), "sort");
  return buffers.Current();
}

template uint64_t* sortKeys(void*, size_t&, uint64_t*, uint64_t*, Long, int);
template __uint128_t* sortKeys(void*, size_t&, __uint128_t*, __uint128_t*, Long, int);

}  // namespace sd::cuda
