// Copies, sums and products. Integers wrap.
#if defined(SD_ARITHMETIC_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_ARITHMETIC_INL_H
#undef SD_ARITHMETIC_INL_H
#else
#define SD_ARITHMETIC_INL_H
#endif

#include "loops/math/Basics-inl.h"

SD_TARGET_BEGIN

struct Identity : OnNumbers<1> {
  /// On a GPU, its dense kernels are those of copies.
  static constexpr bool kServesCopies = true;
  static constexpr std::array kGradientReads{0, 0};

  template <class V>
  SD_LANES static V apply(V x) {
    return x;
  }

  template <class V>
  SD_LANES static V gradient(V /*x*/, V g) {
    return g;
  }
};

struct Add : OnNumbers<2> {
  static constexpr std::array kGradientReads{0, 0};

  template <class V>
  SD_LANES static V apply(V x, V y) {
    return x + y;
  }

  template <class V>
  SD_LANES static Gradients<V> gradients(V /*x*/, V /*y*/, V g) {
    return {.dx = g, .dy = g};
  }
};

struct Subtract : OnNumbers<2> {
  static constexpr std::array kGradientReads{0, 0};

  template <class V>
  SD_LANES static V apply(V x, V y) {
    return x - y;
  }

  template <class V>
  SD_LANES static Gradients<V> gradients(V /*x*/, V /*y*/, V g) {
    return {.dx = g, .dy = -g};
  }
};

struct Multiply : OnNumbers<2> {
  static constexpr std::array kGradientReads{0b10, 0b01};

  template <class V>
  SD_LANES static V apply(V x, V y) {
    return x * y;
  }

  template <class V>
  SD_LANES static Gradients<V> gradients(V x, V y, V g) {
    return {.dx = g * y, .dy = g * x};
  }
};

struct SquaredSubtract : OnNumbers<2> {
  template <class V>
  SD_LANES static V apply(V x, V y) {
    return (x - y) * (x - y);
  }

  template <class V>
  SD_LANES static Gradients<V> gradients(V x, V y, V g) {
    // Halving first keeps a difference finite that overflows by itself.
    const V dx = select(isFinite(x - y), (x - y) * g * 2, (x * 0.5 - y * 0.5) * g * 4);
    return {.dx = dx, .dy = -dx};
  }
};

using ReverseSubtract = Reversed<Subtract>;

SD_TARGET_END

#define SD_FUNCTORS_Arithmetic(ROW)     \
  ROW(Identity, always)                 \
  ROW(Add, add)                         \
  ROW(Subtract, subtract)               \
  ROW(ReverseSubtract, reversesubtract) \
  ROW(Multiply, multiply)               \
  ROW(SquaredSubtract, squaredsubtract)

#endif
