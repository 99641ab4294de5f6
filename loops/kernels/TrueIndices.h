#pragma once

#include "loops/kernels/Kernel.h"

namespace sd {

/// The kernel that counts a mask's true elements. Its operands are those two. A GPU sums the mask instead.
struct CountTrue {
  static constexpr std::string_view kName = "count true";

  static Need needOf(int operand) { return {operand == 0 ? DataType::BOOL : DataType::INT64}; }
};

/// The kernel that lists the indices of a mask's true elements, in C order. Its operands are the mask, and a matrix
/// with a row for each of the mask's axes.
struct TrueIndices {
  static constexpr std::string_view kName = "true indices";

  /// The mask's.
  AxisValues shape;
  /// The number of true elements, and so of the matrix's columns.
  Long count;

  static Need needOf(int operand) { return {operand == 0 ? DataType::BOOL : DataType::INT64}; }
};

}  // namespace sd
