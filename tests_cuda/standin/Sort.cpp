// The twin of cuda/kernels/Sort.cu.
#include "cuda/kernels/Sort.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "cuda/runtime/Runtime.h"
#include "standin/Machine.h"

namespace sd::cuda {

/// Like a radix sort, it leaves the result in either buffer, and spoils the other.
template <class Key>
Key* sortKeys(void* work, size_t& workBytes, Key* keys, Key* spare, Long count, int bits) {
  constexpr size_t kWorkBytes = 1000;
  if (work == nullptr) {
    workBytes = kWorkBytes;
    return keys;
  }
  const bool inSpare = bits % 2 == 0;
  const auto sort = [=] {
    std::memset(standin::resolveRange(work, kWorkBytes), 0, kWorkBytes);
    const auto resolved = [=](Key* address) {
      return std::span(reinterpret_cast<Key*>(standin::resolveRange(address, count * sizeof(Key))), count);
    };
    std::span<Key> sorted = resolved(keys);
    std::span<Key> other = resolved(spare);
    const int ignored = 8 * static_cast<int>(sizeof(Key)) - bits;
    std::stable_sort(sorted.begin(), sorted.end(), [=](Key a, Key b) { return a << ignored < b << ignored; });
    std::fill(other.begin(), other.end(), 0);
    if (inSpare) std::swap_ranges(sorted.begin(), sorted.end(), other.begin());
  };
  check(standin::launchAlgorithm(stream(), sort), "sort");
  return inSpare ? spare : keys;
}

template uint64_t* sortKeys(void*, size_t&, uint64_t*, uint64_t*, Long, int);
template __uint128_t* sortKeys(void*, size_t&, __uint128_t*, __uint128_t*, Long, int);

}  // namespace sd::cuda
