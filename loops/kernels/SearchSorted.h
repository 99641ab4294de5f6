#pragma once

#include "loops/kernels/Kernel.h"

namespace sd {

/// The kernel that counts, for each value, the elements of a sorted row that come before it. Its operands are the
/// sorted rows, a row of values for each, and the counts.
struct SearchSorted {
  static constexpr std::string_view kName = "search sorted";

  /// Of 4 or 8 bytes.
  DataType type;
  Long rowCount;
  /// Not 0.
  Long rowLength;
  Long valueCount;
  /// Whether the elements that equal a value count too.
  bool right;

  Need needOf(int operand) const { return {operand == 2 ? DataType::INT64 : type}; }
};

/// Whether an element counts for a value. NaN is the largest.
template <bool Right, class T>
SD_HOST_DEVICE bool comesBefore(T element, T value) {
  // NOLINTNEXTLINE(misc-redundant-expression): these are tests for NaN
  return (Right ? (element <= value) | (value != value) : !(element >= value) & (element == element)) != 0;
}

}  // namespace sd
