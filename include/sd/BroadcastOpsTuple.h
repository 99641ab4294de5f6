#pragma once

#include "sd/Kernels.h"
#include "sd/OpList.h"

namespace sd {
namespace detail {

/// Where libnd4j has no number, the enumerator gets one of its own, which is not stable between releases.
inline constexpr int kFirstPrivateNumber = 1000;
#define SD_ROW(FUNCTOR, ...) FUNCTOR,
enum PrivateNumber : int { kBeforeFirst = kFirstPrivateNumber - 1, SD_BINARY_OPS(SD_ROW) };
#undef SD_ROW

constexpr int numberOr(int libnd4jNumber, int privateNumber) {
  return libnd4jNumber < 0 ? privateNumber : libnd4jNumber;
}

}  // namespace detail

namespace scalar {
#define SD_ROW(FUNCTOR, OP, SCALAR, PAIRWISE, BROADCAST) FUNCTOR = detail::numberOr(SCALAR, detail::FUNCTOR),
enum Ops : int { SD_BINARY_OPS(SD_ROW) };
#undef SD_ROW
}  // namespace scalar

namespace pairwise {
#define SD_ROW(FUNCTOR, OP, SCALAR, PAIRWISE, BROADCAST) FUNCTOR = detail::numberOr(PAIRWISE, detail::FUNCTOR),
enum Ops : int { SD_BINARY_OPS(SD_ROW) };
#undef SD_ROW
}  // namespace pairwise

namespace broadcast {
#define SD_ROW(FUNCTOR, OP, SCALAR, PAIRWISE, BROADCAST) FUNCTOR = detail::numberOr(BROADCAST, detail::FUNCTOR),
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

  // One factory for each functor: Pow(), PowDerivative(), Add(), DivideNoNan(), IGamma(), ...
#define SD_ROW(FUNCTOR, ...) \
  static constexpr BroadcastOpsTuple FUNCTOR() { return {scalar::FUNCTOR, pairwise::FUNCTOR, broadcast::FUNCTOR}; }
  SD_BINARY_OPS(SD_ROW)
#undef SD_ROW

  static constexpr BroadcastOpsTuple Assign() { return CopyPws(); }

  /// The kernels that serve these two operands.
  const Kernels& kernelsFor(const NDArray& x, const NDArray& y) const;
};

}  // namespace sd
