#pragma once

#include "loops/kernels/Kernel.h"

namespace sd {

/// The kernel that turns tuples of indices into the numbers, in C order, of the slices that they name. Its operands are
/// the tuples and the numbers. It refuses an index that is out of range, so only a CPU has it.
struct SliceNumbers {
  static constexpr std::string_view kName = "slice numbers";

  /// Of the array that has the slices. A tuple indexes `depth` of its axes, after `batchAxes` that it shares with the
  /// tuples.
  AxisValues extents;
  int batchAxes;
  int depth;
  bool refusesNegative;

  /// What is added to a negative index.
  Long wrapOf(int axis) const { return refusesNegative ? 0 : extents[axis]; }

  static Need needOf(int /*operand*/) { return {DataType::INT64}; }
};

}  // namespace sd
