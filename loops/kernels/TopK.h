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
  /// Whether NaN comes last even then. Otherwise it is the largest.
  bool nanIsLast = false;

  Need needOf(int operand) const { return {operand == 2 ? DataType::INT64 : type}; }

  /// The element that comes first has the lowest key.
  SD_HOST_DEVICE uint64_t keyOf(const OrderKeys& order, uint64_t element) const {
    const uint64_t key = order.keyOfValue(element);
    return largest && !(nanIsLast && order.isNan(key)) ? key ^ order.highest() : key;
  }
};

/// The kernel that sorts whole rows. Its operands are the rows, and either their sorted elements or those elements'
/// indices.
struct Sort {
  static constexpr std::string_view kName = "sort";

  /// Its k is the rows' length.
  TopK rows;
  bool givesIndices;

  Need needOf(int operand) const { return {operand == 1 && givesIndices ? DataType::INT64 : rows.type}; }
};

}  // namespace sd
