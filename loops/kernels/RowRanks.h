#pragma once

#include "loops/kernels/Kernel.h"

namespace sd {

/// The kernel that counts, for each row of a matrix, the rows that come before it when they are compared element by
/// element. Its operands are the matrix and the counts. Only a CPU has it.
struct RowRanks {
  static constexpr std::string_view kName = "row ranks";

  /// Of 4 or 8 bytes.
  DataType type;
  Long rowCount;
  Long rowLength;

  Need needOf(int operand) const { return {operand == 0 ? type : DataType::INT64}; }
};

}  // namespace sd
