// Sums over dense blocks, in an order that the block's extents fix. Floats sum in float64; integers wrap in 64 bits.
#pragma once

#include "sd/DataType.h"
#include "sd/ListView.h"

namespace sd::cpu {

inline constexpr int kSumSize = 8;

struct Summers {
  /// sums[i] += terms[i].
  void (*accumulate)(const void* terms, Long count, void* sums);
  /// Terms [count, length] give sums [count]. There must be room for as many sums as terms.
  void (*sumRuns)(const void* terms, Long count, Long length, void* sums);
  /// Terms [count, rows, width] give sums [count, width], pairwise. `sums` is also the work space, so it must be as
  /// long as the terms; if count is 1 it may be the terms themselves.
  void (*sumRows)(const void* terms, Long count, Long rows, Long width, void* sums);
};

const Summers& summersFor(DataType termType);

}  // namespace sd::cpu
