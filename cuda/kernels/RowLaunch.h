// The argument of a kernel on rows. A team of neighbouring threads takes one unit: a row, or a part of one.
#pragma once

#include "cuda/kernels/Launch.h"
#include "loops/kernels/DenseRows.h"

namespace sd::cuda {

/// The elements that a thread loads at once.
inline constexpr int kRowBatch = 8;
/// What a thread can hold of each of a row's arrays.
inline constexpr int kHeldBytes = 64;

struct RowLaunch {
  DenseRows rows;
  /// Numbered with the rows fastest, so that neighbouring teams read neighbouring columns.
  Long units;
  /// A team has up to kBlockThreads.
  int teamBits;
  /// With too few for all the units, each team takes several.
  Long blocks;

  SD_HOST_DEVICE int teamThreads() const { return 1 << teamBits; }
  /// A team of several warps is a block by itself, since it needs barriers.
  SD_HOST_DEVICE int blockThreads() const { return teamThreads() > kWarpThreads ? teamThreads() : kBlockThreads; }
  SD_HOST_DEVICE int teams() const { return blockThreads() >> teamBits; }
};

}  // namespace sd::cuda
