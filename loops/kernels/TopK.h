#pragma once

#include "loops/kernels/Kernel.h"
#include "loops/kernels/OrderKeys.h"

namespace sd {

/// The kernel that writes the first k elements of each row of a matrix, as a stable sort would order them, and their
/// indices. Its operands are the rows, the elements and the indices.
struct TopK {
  static constexpr std::string_view kName = "top k";

  /// Of 4 or 8 bytes.
  DataType type;
  Long rowCount;
  Long rowLength;
  Long k;
  /// Whether the largest come first.
  bool largest;

  Need needOf(int operand) const { return {operand == 2 ? DataType::INT64 : type}; }

  /// The element that comes first has the lowest key.
  SD_HOST_DEVICE uint64_t keyOf(const OrderKeys& order, uint64_t element) const {
    return order.keyOfValue(element) ^ (largest ? order.highest() : 0);
  }
};

}  // namespace sd
