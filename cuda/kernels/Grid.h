// What the host knows of a launch.
#pragma once

#include "cuda/runtime/Runtime.h"
#include "sd/ListView.h"

namespace sd::cuda {

inline constexpr int kBlockThreads = 256;
inline constexpr int kWarpThreads = 32;
inline constexpr Long kMostBlocks = (Long{1} << 31) - 1;

struct Grid {
  Long blocks;
  int threads = kBlockThreads;
  int sharedBytes = 0;
};

/// A team has 2^sizeBits threads, which lie 2^spacingBits apart, at most a warp. The threads between them belong to the
/// neighbouring teams.
struct TeamShape {
  /// The most that a team combines at once.
  static constexpr int kStateBytes = 32;

  int sizeBits;
  int spacingBits;

  /// Blocks for such teams. A team that reaches past a warp needs barriers, and so a block to itself.
  Grid grid(Long blocks) const {
    const int span = 1 << (sizeBits + spacingBits);
    if (span <= kWarpThreads) return {blocks, kBlockThreads / 2};
    return {blocks, span, (span / kWarpThreads << spacingBits) * kStateBytes};
  }
};

/// Queues the clearing of the counters by which a launch finds its last block.
inline void clearCounters(uint32_t* counters, Long count) {
  if (count > 0) check(cudaMemsetAsync(counters, 0, count * sizeof(uint32_t), stream()), "clear a sum's counters");
}

}  // namespace sd::cuda
