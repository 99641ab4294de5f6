// The twin of cuda/kernels/RankKernels.cu.
#include "cuda/kernels/RankKernels.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "cuda/Runtime.h"
#include "standin/IndexEntry.h"
#include "standin/StandIn.h"

namespace sd::cuda {

template <class Key>
void RankSteps<Key>::makeKeys(const RankLaunch<Key>& launch) {
  launchForEachIndex<MakeKeys<Key>>(launch);
}

template <class Key>
void RankSteps<Key>::pickRank(const RankLaunch<Key>& launch) {
  launchForEachIndex<PickRank<Key>>(launch);
}

/// Like a radix sort, it leaves the result in either buffer, and spoils the other.
template <class Key>
Key* RankSteps<Key>::sort(void* work, size_t& workBytes, Key* keys, Key* spare, Long count, int bits) {
  constexpr size_t kWorkBytes = 1000;
  if (work == nullptr) {
    workBytes = kWorkBytes;
    return keys;
  }
  const bool inSpare = bits % 2 == 0;
  const auto sortKeys = [=] {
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
  check(standin::launchAlgorithm(stream(), sortKeys), "sort");
  return inSpare ? spare : keys;
}

template struct RankSteps<uint64_t>;
template struct RankSteps<__uint128_t>;

}  // namespace sd::cuda
