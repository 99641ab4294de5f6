// How the sort kernel shares out its work on the CPU.
#pragma once

#include "libnd4j/Memory.h"
#include "loops/cpu/threads/Team.h"
#include "loops/kernels/TopK.h"

namespace sd::cpu {

/// Up to these lengths, a sorting network beats vqsort: with all its lanes in use, and with one.
inline constexpr Long kLongestInLanes = 1024;
inline constexpr Long kLongestInOneLane = 64;

/// A task sorts either a block of whole rows, or one part of a long row: its elements between two keys.
struct SortPlan {
  /// In additions, for an element.
  static constexpr Long kCost = 32;
  /// Each part reads all of its row, so more would gain nothing.
  static constexpr Long kMostParts = 16;
  /// The keys that are worked out at a time.
  static constexpr Long kChunk = 1024;

  explicit SortPlan(const Sort& sort)
      : kernel(sort),
        team(sort.rows.rowCount * sort.rows.rowLength, kCost, sort.rows.rowCount * kMostParts),
        parts(sort.rows.rowCount < team.size && sort.rows.rowLength > 4 * kChunk
                  ? std::min(divideUp(team.size, sort.rows.rowCount), kMostParts)
                  : 1),
        blockRows(sort.rows.rowLength > kLongestInLanes ? 1 : roundUp(divideUp(kChunk, sort.rows.rowLength), 16)) {}

  Long taskCount() const { return divideUp(kernel.rows.rowCount, blockRows) * parts; }
  /// Each thread's, for transposed rows.
  Long roomBytes() const { return std::min(kernel.rows.rowLength, kLongestInLanes) * kCacheLine; }

  Sort kernel;
  TeamSize team;
  Long parts;
  Long blockRows;
};

}  // namespace sd::cpu
