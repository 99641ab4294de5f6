#include "ops/Numbers.h"

#include <array>

#include "libnd4j/Refuse.h"
#include "sd/BroadcastOpsTuple.h"

namespace sd {

FunctorId rowOfNumber(Family family, int number) {
  struct Numbers {
    FunctorId row;
    std::array<int, 3> byFamily;
  };
#define SD_ROW(FUNCTOR, ...) Numbers{FunctorId::FUNCTOR, {scalar::FUNCTOR, pairwise::FUNCTOR, broadcast::FUNCTOR}},
  static constexpr std::array kNumbers{SD_BINARY_OPS(SD_ROW)};
#undef SD_ROW
  for (const auto& [row, byFamily] : kNumbers) {
    if (byFamily[static_cast<int>(family)] == number) return row;
  }
  static constexpr std::array kNames{"scalar", "pairwise", "broadcast"};
  refuse("unsupported ", kNames[static_cast<int>(family)], " op number ", number);
}

FunctorId rowOfBoolNumber(int number) {
  // clang-format off
  switch (number) {
#define SD_ROW(FUNCTOR, OP, NUMBER) case NUMBER: return FunctorId::FUNCTOR;
    SD_COMPARISON_OPS(SD_ROW)
#undef SD_ROW
    case 7: return FunctorId::LogicalAnd;
    case 8: return FunctorId::LogicalOr;
    case 9: return FunctorId::LogicalXor;
    default: refuse("unsupported Bool op number ", number);
  }
  // clang-format on
}

const Kernels& BroadcastOpsTuple::kernelsFor(const NDArray& x, const NDArray& y) const {
  if (x.lengthOf() == 1 || y.lengthOf() == 1) return kernelsOf(rowOfNumber(Family::Scalar, s));
  if (x.extents() == y.extents()) return kernelsOf(rowOfNumber(Family::Pairwise, p));
  return kernelsOf(rowOfNumber(Family::Broadcast, b));
}

}  // namespace sd
