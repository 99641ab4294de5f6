// The argument of a kernel on rows. A team of threads takes one row, or one part of a reducer's row.
#pragma once

#include <algorithm>

#include "cuda/kernels/Grid.h"
#include "loops/kernels/DenseRows.h"

namespace sd::cuda {

/// The most threads of a team that keeps its row in registers.
inline constexpr int kMostHolders = 512;

/// The places of a row that a thread keeps, if the inputs have `placeBytes` at each. Every place has its own code,
/// which is longer without packs.
constexpr int heldPlaces(int placeBytes, bool inPacks) { return std::min(128 / placeBytes, inPacks ? 32 : 16); }

struct RowLaunch {
  DenseRows rows;
  StoredTypes types;
  /// Interleaved rows have interleaved teams, so that they are read in whole sectors.
  TeamShape team;
  /// The blocks of one part. Each has `rowsPerBlock` rows, and a counter if there are several parts.
  uint32_t tiles;
  int rowsPerBlock;
  uint32_t* counters;
};

}  // namespace sd::cuda
