// One row for each elementwise op, from which the suites make their cases. A row also covers the op's `_bp`.
#pragma once

#include "support/Exact.h"

namespace sd::test {

struct OpRow {
  enum class Gives { Promoted, Float, Bool, Truth };
  using Whole = __int128_t;

  std::string name;
  int inputs;
  /// The exact result for floats; for integers too, unless `onIntegers` is set. Unused operands are 0.
  Value (*onFloats)(Value x, Value y);
  /// The result for integers, before it wraps.
  Whole (*onIntegers)(Whole x, Whole y) = nullptr;
  /// From the correctly rounded result.
  double ulps = 0;
  Gives gives = Gives::Promoted;
  /// Whether any float will do as an operand; if not, the oracle above needs them from 0.1 to 8.
  bool anyFloat = true;
  /// For a smooth op of one input: its exact slope, and the bound of its `_bp`. Both bounds are then searched.
  Exact (*slope)(Value x) = nullptr;
  double slopeUlps = 0;
  /// Where a smooth op or its slope passes through 0, errors are measured against the larger of the result and 1.
  enum class Zeros { None, OfSlope, OfBoth } zeros = Zeros::None;

  Value least() const { return zeros == Zeros::OfBoth ? 1 : 0; }
  bool hasGradientOp() const { return gives != Gives::Bool && gives != Gives::Truth && name != "PowDerivative"; }
};

const std::vector<OpRow>& opTable();

/// Values of x that are inside the op's domain and off its kinks, in any float type.
Values smoothPointsOf(const OpRow& row);

/// The type in which two arrays of rank 1 or more combine, from a table of its own.
DataType promotedType(DataType a, DataType b);

/// The op's result for operands that broadcast to `shape`, worked out one element at a time.
NDArray naiveResult(const OpRow& row, const NDArray& x, const NDArray& y, const Extents& shape);

}  // namespace sd::test
