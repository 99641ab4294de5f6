#pragma once

#include "loops/kernels/Kernel.h"

namespace sd {

/// The kernel that writes, for each row of a matrix, the element that sorting would put at `rank`; or NaN if the row
/// has one. Its operands are the rows and the selected elements.
struct SelectRank {
  static constexpr std::string_view kName = "select rank";

  /// Of 4 or 8 bytes.
  DataType type;
  Long rowCount;
  Long rowLength;
  Long rank;

  Need needOf(int /*operand*/) const { return {type}; }
};

}  // namespace sd
