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

// clang-format off
template <class Functor>
concept IsReversed = requires { typename Functor::Unreversed; };

template <class Functor>
inline constexpr bool kDifferentiable = requires(Scalar<float> v) { Functor::gradient(v, v); } ||
                                        requires(Scalar<float> v) { Functor::gradients(v, v, v); } ||
                                        requires(Scalar<float> v) { Functor::gradients(v, v, v, v); } ||
                                        requires(Scalar<float> v) { Functor::prepareGradients(v, v); };
// clang-format on

template <IsReversed Functor>
inline constexpr bool kDifferentiable<Functor> = kDifferentiable<typename Functor::Unreversed>;

/// Whether a functor has a kernel that computes in T.
template <class Functor, class T>
inline constexpr bool kComputesIn = Functor::kResultType == ResultType::Logical ? std::is_same_v<T, uint8_t>
                                    : Functor::kResultType == ResultType::Float ? std::floating_point<T>
                                                                                : true;

template <class Functor>
inline constexpr bool kGivesBool =
    Functor::kResultType == ResultType::Comparison || Functor::kResultType == ResultType::Logical;

/// Long math may come in two stages. A functor then has `prepare` or `prepareGradients`, whose result it gets back as
/// a last argument; a CPU runs each stage over a block, which keeps its dependency chains short.
struct NoFirstStage {};

template <class Functor>
struct Forward {
  using Math = Functor;
  static constexpr int kInputs = Functor::kInputs;

  template <class Io>
  SD_LANES static auto prepare(const Io& io) {
    if constexpr (requires { Functor::prepare(io.load(0), io.load(1)); }) {
      return Functor::prepare(io.load(0), io.load(1));
    } else {
      return NoFirstStage();
    }
  }

  template <class Io, class Prepared>
  SD_LANES static void finish(Io& io, const Prepared& prepared) {
    if constexpr (!std::is_same_v<Prepared, NoFirstStage>) {
      io.store(0, Functor::apply(io.load(0), io.load(1), prepared));
    } else if constexpr (kInputs == 1) {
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
  using Math = Functor;
  static constexpr int kInputs = Functor::kInputs + 1;

  template <class Io>
  SD_LANES static auto prepare(const Io& io) {
    if constexpr (requires { Functor::prepareGradients(io.load(0), io.load(1)); }) {
      return Functor::prepareGradients(io.load(0), io.load(1));
    } else {
      return NoFirstStage();
    }
  }

  template <class Io, class Prepared>
  SD_LANES static void finish(Io& io, const Prepared& prepared) {
    const auto g = io.load(kInputs - 1);
    const auto [dx, dy] = terms(io, g, prepared);
    if constexpr (WantX) io.store(0, zeroWhere(g == 0, dx));
    if constexpr (WantY) io.store(1, zeroWhere(g == 0, dy));
  }

 private:
  template <class Io, class V, class Prepared>
  SD_LANES static Gradients<V> terms(const Io& io, V g, const Prepared& prepared) {
    if constexpr (!std::is_same_v<Prepared, NoFirstStage>) {
      return Functor::gradients(io.load(0), io.load(1), g, prepared);
    } else if constexpr (Functor::kInputs == 1) {
      return {.dx = Functor::gradient(io.load(0), g), .dy = 0};
    } else if constexpr (Functor::kInputs == 2) {
      return Functor::gradients(io.load(0), io.load(1), g);
    } else {
      return Functor::gradients(io.load(0), io.load(1), io.load(2), g);
    }
  }
};

template <class Step, class Io>
SD_LANES void takeStep(Io& io) {
  Step::finish(io, Step::prepare(io));
}

SD_TARGET_END

#endif
