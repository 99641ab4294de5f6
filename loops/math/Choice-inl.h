// Ops whose result is one of their operands.
#if defined(SD_CHOICE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_CHOICE_INL_H
#undef SD_CHOICE_INL_H
#else
#define SD_CHOICE_INL_H
#endif

#include "loops/math/Basics-inl.h"

SD_TARGET_BEGIN

/// The larger or smaller operand. NaN wins from either side, and -0 is less than +0.
template <bool Larger>
struct Extreme : OnNumbers<2> {
  template <class V>
  SD_LANES static V apply(V x, V y) {
    const V winner = select(wins(x, y), x, y);
    if constexpr (FloatLanes<V>) {
      return select(x == y, fromBits(Larger ? bitsOf(x) & bitsOf(y) : bitsOf(x) | bitsOf(y)), winner);
    }
    return winner;
  }

  template <class V>
  SD_LANES static Gradients<V> gradients(V x, V y, V g) {
    const V shared = select(x == y, g * 0.5, 0);
    return {.dx = select(wins(x, y), g, shared), .dy = select(wins(y, x) && !isNan(x), g, shared)};
  }

 private:
  template <class V>
  SD_LANES static auto wins(V x, V y) {
    return (Larger ? x > y : x < y) || isNan(x);
  }
};

/// y, broadcast to the shape that it has with x.
struct CopyPws : OnNumbers<2> {
  static constexpr int kReads = 0b10;
  static constexpr std::array kGradientReads{0, 0};

  template <class V>
  SD_LANES static V apply(V /*x*/, V y) {
    return y;
  }

  template <class V>
  SD_LANES static Gradients<V> gradients(V /*x*/, V /*y*/, V g) {
    return {.dx = 0, .dy = g};
  }
};

struct Select : OnNumbers<3> {
  static constexpr int kConditions = 1;
  static constexpr std::array kGradientReads{0b001, 0b001};

  template <class V>
  SD_LANES static V apply(V condition, V x, V y) {
    return select(condition == 0, y, x);
  }

  template <class V>
  SD_LANES static Gradients<V> gradients(V condition, V /*x*/, V /*y*/, V g) {
    return {.dx = select(condition == 0, 0, g), .dy = select(condition == 0, g, 0)};
  }
};

using MaxPairwise = Extreme<true>;
using MinPairwise = Extreme<false>;

SD_TARGET_END

#define SD_FUNCTORS_Choice(ROW) \
  ROW(MaxPairwise, maximum)     \
  ROW(MinPairwise, minimum)     \
  ROW(CopyPws, assign)          \
  ROW(Select, always)

#endif
