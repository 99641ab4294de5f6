#include "ops/nd4j/Numbers.h"

#include <array>

#include "libnd4j/Refuse.h"
#include "sd/BroadcastOpsTuple.h"

namespace sd {
namespace {

using ops::BuiltIn;

struct Numbers {
  Numbered meaning;
  std::array<int, 3> byFamily;
};

}  // namespace

Numbered numbered(Family family, int number) {
#define SD_ROW(FUNCTOR, OP, ...) \
  Numbers{{functorNamed(#FUNCTOR), BuiltIn::OP}, {scalar::FUNCTOR, pairwise::FUNCTOR, broadcast::FUNCTOR}},
  // clang-format off
  static const std::array kNumbers{
      SD_ARITHMETIC_OPS(SD_ROW)
      SD_LOGICAL_OPS(SD_ROW)
      SD_ROW(Remainder, remainder, )
      SD_ROW(FMod, fmod, )
      SD_ROW(SafeDivide, divide_no_nan, )
      SD_ROW(Atan2, atan2, )
      SD_ROW(LogicalNot, nand, )
      SD_ROW(PowDerivative, PowDerivative, )
      SD_ROW(SquaredReverseSubtract, squaredsubtract, )
      SD_ROW(ReversePow, reversepow, )};
  // clang-format on
#undef SD_ROW
  for (const auto& [meaning, byFamily] : kNumbers) {
    if (byFamily[static_cast<int>(family)] == number) return meaning;
  }
  static constexpr std::array kNames{"scalar", "pairwise", "broadcast"};
  refuse("unsupported ", kNames[static_cast<int>(family)], " op number ", number);
}

Numbered numberedBool(int number) {
#define SD_ROW(FUNCTOR, OP, NUMBER) std::pair(NUMBER, Numbered{functorNamed(#FUNCTOR), BuiltIn::OP}),
  // clang-format off
  static const std::array kNumbers{
      SD_COMPARISON_OPS(SD_ROW)
      SD_ROW(LogicalAnd, boolean_and, 7)
      SD_ROW(LogicalOr, boolean_or, 8)
      SD_ROW(LogicalXor, boolean_xor, 9)};
  // clang-format on
#undef SD_ROW
  for (const auto& [own, meaning] : kNumbers) {
    if (own == number) return meaning;
  }
  refuse("unsupported Bool op number ", number);
}

Numbered numbered(const BroadcastOpsTuple& tuple, const NDArray& x, const NDArray& y) {
  if (x.lengthOf() == 1 || y.lengthOf() == 1) return numbered(Family::Scalar, tuple.s);
  return x.extents() == y.extents() ? numbered(Family::Pairwise, tuple.p) : numbered(Family::Broadcast, tuple.b);
}

const Kernels& BroadcastOpsTuple::kernelsFor(const NDArray& x, const NDArray& y) const {
  return kernelsOf(numbered(*this, x, y).functor);
}

}  // namespace sd
