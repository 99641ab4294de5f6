// The bits of integers. They run on scalars, in loops that the compiler vectorises.
#if defined(SD_BITS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_BITS_INL_H
#undef SD_BITS_INL_H
#else
#define SD_BITS_INL_H
#endif

#include "loops/math/Basics-inl.h"

SD_TARGET_BEGIN

struct OnIntegers : OnNumbers<2> {
  static constexpr bool kTakesFloats = false;
};

#define SD_BITWISE_FUNCTOR(NAME, OPERATOR)                        \
  struct NAME : OnIntegers {                                      \
    template <class V>                                            \
    SD_LANES static V apply(V x, V y) {                           \
      return static_cast<ElementOf<V>>(x.value OPERATOR y.value); \
    }                                                             \
  }

SD_BITWISE_FUNCTOR(BitwiseAnd, &);
SD_BITWISE_FUNCTOR(BitwiseOr, |);
SD_BITWISE_FUNCTOR(BitwiseXor, ^);

#undef SD_BITWISE_FUNCTOR

/// A count that is negative, or the width or more, shifts all the bits out. A signed x keeps its sign to the right.
template <bool Left>
struct Shift : OnIntegers {
  template <class V>
  SD_LANES static V apply(V x, V y) {
    using T = ElementOf<V>;
    using Unsigned = std::make_unsigned_t<T>;
    constexpr Unsigned kLast = 8 * sizeof(T) - 1;
    const auto count = static_cast<Unsigned>(y.value);
    if constexpr (!Left && std::is_signed_v<T>) return static_cast<T>(x.value >> (count < kLast ? count : kLast));
    const auto bits = static_cast<Unsigned>(x.value);
    return static_cast<T>(count > kLast ? 0 : Left ? bits << count : bits >> count);
  }
};

using ShiftLeft = Shift<true>;
using ShiftRight = Shift<false>;

SD_TARGET_END

#define SD_FUNCTORS_Bits(ROW)  \
  ROW(BitwiseAnd, bitwise_and) \
  ROW(BitwiseOr, bitwise_or)   \
  ROW(BitwiseXor, bitwise_xor) \
  ROW(ShiftLeft, shift_bits)   \
  ROW(ShiftRight, rshift_bits)

#endif
