#pragma once

#include <cstdint>

#include "sd/DataType.h"
#include "sd/ListView.h"

namespace sd {

/// A table, dense as [outer, extent, inner], and a list of its rows, dense as [outer, count, inner]. Both are aligned.
struct IndexedRows {
  /// Whether the list is added to the table, in the order of the indices. Otherwise it is copied from there.
  bool scatters;
  /// To scatter: float32, float64, or an integer type of 64 bits.
  DataType type;
  void* table;
  void* list;
  /// From -extent up to extent: one for each of the `count` rows, or one for each element of the list.
  const int64_t* indices;
  bool perElement;
  Long outer;
  Long extent;
  Long count;
  Long inner;
  /// On a GPU: the indices' Verdict. The kernel does nothing unless they have passed.
  const uint64_t* verdict = nullptr;

  SD_HOST_DEVICE Long rowOf(int64_t index) const { return index < 0 ? index + extent : index; }
};

}  // namespace sd
