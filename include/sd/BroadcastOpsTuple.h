#pragma once

#include "sd/Kernels.h"
#include "sd/OpList.h"

namespace sd {

namespace scalar {
#define SD_ROW(NAME, OP, SCALAR, PAIRWISE, BROADCAST) NAME = (SCALAR),
enum Ops : int { SD_BINARY_OPS(SD_ROW) Remainder = 17, FMod = 18, SquaredReverseSubtract = 44, ReversePow = 45 };
#undef SD_ROW
}  // namespace scalar

namespace pairwise {
#define SD_ROW(NAME, OP, SCALAR, PAIRWISE, BROADCAST) NAME = (PAIRWISE),
enum Ops : int { SD_BINARY_OPS(SD_ROW) Remainder = 14, FMod = 15 };
#undef SD_ROW
}  // namespace pairwise

namespace broadcast {
#define SD_ROW(NAME, OP, SCALAR, PAIRWISE, BROADCAST) NAME = (BROADCAST),
enum Ops : int { SD_BINARY_OPS(SD_ROW) };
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
  SD_BINARY_OPS(SD_ROW)
#undef SD_ROW

  static constexpr BroadcastOpsTuple Assign() { return CopyPws(); }

  /// The kernels that serve these two operands.
  const Kernels& kernelsFor(const NDArray& x, const NDArray& y) const;
};

}  // namespace sd
