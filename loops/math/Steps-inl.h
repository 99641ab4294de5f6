// Every functor, and the step that a back end's loop takes with one: load lanes, compute, store lanes.
// A back end supplies `Io`, with `load(input)` and `store(output, lanes)`.
#if defined(SD_STEPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_STEPS_INL_H
#undef SD_STEPS_INL_H
#else
#define SD_STEPS_INL_H
#endif

#include <type_traits>

#include "loops/math/ArcTangent-inl.h"
#include "loops/math/Arithmetic-inl.h"
#include "loops/math/Comparison-inl.h"
#include "loops/math/Division-inl.h"
#include "loops/math/IGamma-inl.h"
#include "loops/math/Pow-inl.h"
#include "loops/math/Unary-inl.h"

SD_TARGET_BEGIN

template <class... T>
struct TypeList {};

using ComputeTypes = TypeList<int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, float, double>;

template <class Functor>
concept Differentiable = requires(Scalar<float> v) { Functor::gradient(v, v); } ||
    requires(Scalar<float> v) { Functor::gradients(v, v, v); } ||
    requires(Scalar<float> v) { Functor::gradients(v, v, v, v); };

/// Whether a functor has a kernel that computes in T.
template <class Functor, class T>
inline constexpr bool kComputesIn = Functor::kResultType == ResultType::Logical ? std::is_same_v<T, uint8_t>
                                    : Functor::kResultType == ResultType::Float ? std::floating_point<T>
                                                                                : true;

template <class Functor>
inline constexpr bool kGivesBool =
    Functor::kResultType == ResultType::Comparison || Functor::kResultType == ResultType::Logical;

template <class Functor>
struct Forward {
  static constexpr int kInputs = Functor::kInputs;
  static constexpr int kCost = Functor::kCost;
  static constexpr bool kWidens = Functor::kWidens;

  template <class Io>
  SD_LANES static void step(Io& io) {
    if constexpr (kInputs == 1) {
      io.store(0, Functor::apply(io.load(0)));
    } else if constexpr (kInputs == 2) {
      io.store(0, Functor::apply(io.load(0), io.load(1)));
    } else {
      io.store(0, Functor::apply(io.load(0), io.load(1), io.load(2)));
    }
  }
};

/// The last input is g. A zero there contributes zero, whatever the derivative is.
template <class Functor, bool WantX, bool WantY>
struct Backward {
  static constexpr int kInputs = Functor::kInputs + 1;
  static constexpr int kCost = Functor::kCost;
  static constexpr bool kWidens = Functor::kGradientsWiden;

  template <class Io>
  SD_LANES static void step(Io& io) {
    const auto g = io.load(kInputs - 1);
    const auto [dx, dy] = terms(io, g);
    if constexpr (WantX) io.store(0, select(g == 0, 0, dx));
    if constexpr (WantY) io.store(1, select(g == 0, 0, dy));
  }

 private:
  template <class Io, class V>
  SD_LANES static Gradients<V> terms(Io& io, V g) {
    if constexpr (Functor::kInputs == 1) {
      return {.dx = Functor::gradient(io.load(0), g), .dy = 0};
    } else if constexpr (Functor::kInputs == 2) {
      return Functor::gradients(io.load(0), io.load(1), g);
    } else {
      return Functor::gradients(io.load(0), io.load(1), io.load(2), g);
    }
  }
};

SD_TARGET_END

#endif
