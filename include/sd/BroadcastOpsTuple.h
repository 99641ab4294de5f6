#pragma once

#include "sd/Kernels.h"

namespace sd {

// clang-format off
/// libnd4j's numbers for the ops that have one in each of the three families, and the built-in op that each runs.
#define SD_DETAIL_BROADCAST_OPS(ROW)                                  \
  /*  libnd4j's name   op               scalar pairwise broadcast */  \
  ROW(Add,             add,              0,     0,       0)           \
  ROW(Subtract,        subtract,         1,     6,       1)           \
  ROW(Multiply,        multiply,         2,     3,       2)           \
  ROW(Divide,          divide,           3,     2,       3)           \
  ROW(ReverseDivide,   reversedivide,    4,     11,      4)           \
  ROW(ReverseSubtract, reversesubtract,  5,     5,       5)           \
  ROW(MaxPairwise,     maximum,          6,     7,       14)          \
  ROW(MinPairwise,     minimum,          13,    8,       13)          \
  ROW(CopyPws,         assign,           14,    1,       6)           \
  ROW(Mod,             mod,              15,    23,      22)          \
  ROW(ReverseMod,      reversemod,       16,    21,      20)          \
  ROW(TruncateDiv,     truncatediv,      19,    17,      23)          \
  ROW(FloorDiv,        floordiv,         20,    18,      19)          \
  ROW(FloorMod,        floormod,         21,    19,      18)          \
  ROW(SquaredSubtract, squaredsubtract,  22,    20,      17)          \
  ROW(SafeDivide,      divide_no_nan,    23,    22,      21)          \
  ROW(Atan2,           atan2,            26,    16,      26)          \
  ROW(LogicalOr,       boolean_or,       27,    27,      27)          \
  ROW(LogicalXor,      boolean_xor,      28,    28,      28)          \
  ROW(LogicalNot,      nand,             29,    29,      29)          \
  ROW(LogicalAnd,      boolean_and,      30,    30,      30)          \
  ROW(Pow,             Pow,              31,    4,       7)           \
  ROW(PowDerivative,   PowDerivative,    32,    31,      34)          \
  ROW(DivideNoNan,     divide_no_nan,    46,    38,      31)          \
  ROW(IGamma,          igamma,           47,    39,      32)          \
  ROW(IGammac,         igammac,          48,    40,      33)
// clang-format on

namespace scalar {
#define SD_ROW(NAME, OP, SCALAR, PAIRWISE, BROADCAST) NAME = (SCALAR),
enum Ops : int { SD_DETAIL_BROADCAST_OPS(SD_ROW) Remainder = 17, FMod = 18, SquaredReverseSubtract = 44, ReversePow = 45 };
#undef SD_ROW
}  // namespace scalar

namespace pairwise {
#define SD_ROW(NAME, OP, SCALAR, PAIRWISE, BROADCAST) NAME = (PAIRWISE),
enum Ops : int { SD_DETAIL_BROADCAST_OPS(SD_ROW) Remainder = 14, FMod = 15 };
#undef SD_ROW
}  // namespace pairwise

namespace broadcast {
#define SD_ROW(NAME, OP, SCALAR, PAIRWISE, BROADCAST) NAME = (BROADCAST),
enum Ops : int { SD_DETAIL_BROADCAST_OPS(SD_ROW) };
#undef SD_ROW
}  // namespace broadcast

/// Names an op's kernels for the three ways in which two arrays meet.
class SD_EXPORT BroadcastOpsTuple {
 public:
  scalar::Ops s;     ///< when either operand has one element
  pairwise::Ops p;   ///< when the shapes are equal
  broadcast::Ops b;  ///< otherwise

  constexpr BroadcastOpsTuple(scalar::Ops scalarOp, pairwise::Ops pairwiseOp, broadcast::Ops broadcastOp)
      : s(scalarOp), p(pairwiseOp), b(broadcastOp) {}

  static constexpr BroadcastOpsTuple custom(scalar::Ops scalarOp, pairwise::Ops pairwiseOp,
                                            broadcast::Ops broadcastOp) {
    return {scalarOp, pairwiseOp, broadcastOp};
  }

  // One factory for each op: Pow(), PowDerivative(), Add(), DivideNoNan(), IGamma(), ...
#define SD_ROW(NAME, ...) \
  static constexpr BroadcastOpsTuple NAME() { return {scalar::NAME, pairwise::NAME, broadcast::NAME}; }
  SD_DETAIL_BROADCAST_OPS(SD_ROW)
#undef SD_ROW

  static constexpr BroadcastOpsTuple Assign() { return CopyPws(); }

  /// The kernels that serve these two operands.
  const Kernels& kernelsFor(const NDArray& x, const NDArray& y) const;
};

}  // namespace sd
