// The step that a back end's loop takes with a functor: load lanes, compute, store lanes.
// A back end supplies `Io`, with `load(input)`, `attribute(index)` and `store(output, lanes)`.
#if defined(SD_STEPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_STEPS_INL_H
#undef SD_STEPS_INL_H
#else
#define SD_STEPS_INL_H
#endif

#include <type_traits>
#include <utility>

#include "loops/math/FastPathTest-inl.h"
#include "loops/math/ShortExponents.h"

SD_TARGET_BEGIN

using ComputeTypes = TypeList<int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, float, double>;

// clang-format off
template <class Functor>
concept IsReversed = requires { typename Functor::Unreversed; };

template <class Functor>
concept HasForms = requires { typename Functor::template Form<0>; };

/// Each test is a call. Of a function template's address, nvcc's two passes give different answers.
template <class Functor, class V>
concept HasGradient = requires(V v) { Functor::gradient(v, v); } ||
                      requires(V v) { Functor::gradient(v, v, v); } ||
                      requires(V v) { Functor::gradient(v, v, v, v); } ||
                      requires(V v) { Functor::gradients(v, v, v); } ||
                      requires(V v) { Functor::gradients(v, v, v, v); } ||
                      requires(V v, Pair<V> p) { Functor::finishGradients(v, v, p, p); };
// clang-format on

template <class Functor>
inline constexpr bool kDifferentiable = HasGradient<Functor, Scalar<float>>;

template <IsReversed Functor>
inline constexpr bool kDifferentiable<Functor> = kDifferentiable<typename Functor::Unreversed>;

template <HasForms Functor>
inline constexpr bool kDifferentiable<Functor> = kDifferentiable<typename Functor::General>;

/// Whether a functor has a kernel that computes in T.
template <class Functor, class T>
inline constexpr bool kComputesIn =
    Functor::kResultType == ResultType::Logical ? std::is_same_v<T, uint8_t>
    : Functor::kResultType == ResultType::Float ? std::floating_point<T>
                                                : Functor::kTakesFloats || std::integral<T>;

template <class Functor>
inline constexpr bool kGivesBool =
    Functor::kResultType == ResultType::Comparison || Functor::kResultType == ResultType::Logical;

/// Long math comes in three stages, and a CPU runs each over a whole block, which keeps the dependency chains short.
/// `prepare` and `advance` are the first two. `finish` is the third for everyday lanes, which `testFastPath` tells, and
/// `apply` for any lanes. Gradients have `advanceGradients` and so on, and `gradients`. A `shortcut` says whether it
/// could do without the stages.
template <class Functor>
struct Forward {
  using Math = Functor;
  template <class Other>
  using With = Forward<Other>;
  static constexpr int kInputs = Functor::kInputs;
  /// A bit for each input that the step uses.
  static constexpr unsigned kReads = Functor::kReads & ((1 << kInputs) - 1);
  static constexpr std::array kWrites{true, false};

  template <class Io>
  SD_LANES static bool shortcut(const Io& io) {
    if constexpr (decltype(io.load(0)) z; requires { Functor::shortcut(z, z, z); }) {
      if (!Functor::shortcut(io.load(0), io.load(1), z)) return false;
      io.store(0, z);
      return true;
    }
    return false;
  }

  template <class Io, class Prepared>
  SD_LANES static auto advance(const Io& io, const Prepared& prepared) {
    return Functor::advance(io.load(1), prepared);
  }

  template <class V, class Io, class... Earlier>
  SD_LANES static void testFastPath(FastPathTest<V>& everyday, const Io& io, const Earlier&... earlier) {
    Functor::testFastPath(everyday, io.load(0), io.load(1), earlier...);
  }

  template <class Io, class... Earlier>
  SD_LANES static void finish(const Io& io, const Earlier&... earlier) {
    io.store(0, Functor::finish(io.load(0), io.load(1), earlier...));
  }

  template <class Io, class... Earlier>
  SD_LANES static void complete(const Io& io, const Earlier&... earlier) {
    if constexpr (kInputs == 1 || Functor::kAttributes > 0) {
      io.store(0, withAttributes(io, std::make_index_sequence<Functor::kAttributes>()));
    } else if constexpr (kInputs == 2) {
      io.store(0, Functor::apply(io.load(0), io.load(1), earlier...));
    } else {
      io.store(0, Functor::apply(io.load(0), io.load(1), io.load(2)));
    }
  }

 private:
  template <class Io, size_t... Index>
  SD_LANES static auto withAttributes(const Io& io, std::index_sequence<Index...> /*all*/) {
    if constexpr (kInputs == 1) {
      return Functor::apply(io.load(0), io.attribute(Index)...);
    } else {
      return Functor::apply(io.load(0), io.load(1), io.attribute(Index)...);
    }
  }
};

/// The last input is g. Each term is g times a slope, and is zero if either factor is, whatever the other may be.
template <class Functor, bool WantX, bool WantY>
struct Backward {
  using Math = Functor;
  template <class Other>
  using With = Backward<Other, WantX, WantY>;
  static constexpr int kInputs = Functor::kInputs + 1;
  static constexpr unsigned kReads =
      (((WantX ? Functor::kGradientReads[0] : 0) | (WantY ? Functor::kGradientReads[1] : 0)) & ((1 << kInputs) - 1)) |
      1 << Functor::kInputs;
  static constexpr std::array kWrites{WantX, WantY};

  template <class Io>
  SD_LANES static bool shortcut(const Io& /*io*/) {
    return false;
  }

  template <class Io, class Prepared>
  SD_LANES static auto advance(const Io& io, const Prepared& prepared) {
    return Functor::advanceGradients(io.load(1), io.load(2), prepared);
  }

  template <class V, class Io, class... Earlier>
  SD_LANES static void testFastPath(FastPathTest<V>& everyday, const Io& io, const Earlier&... earlier) {
    Functor::testGradients(everyday, io.load(0), io.load(1), io.load(2), earlier...);
  }

  template <class Io, class... Earlier>
  SD_LANES static void finish(const Io& io, const Earlier&... earlier) {
    store(io, Functor::finishGradients(io.load(0), io.load(1), earlier...));
  }

  template <class Io, class... Earlier>
  SD_LANES static void complete(const Io& io, const Earlier&... earlier) {
    using V = decltype(io.load(0));
    const V g = io.load(kInputs - 1);
    if constexpr (Functor::kGradientReads[0] == 0 && Functor::kGradientReads[1] == 0) {
      store(io, termsFor(io, g, earlier...));
    } else {
      // Where g is not finite, the functor gives the bare slopes, so that the zeros among them show.
      const auto finite = isFinite(g);
      Gradients<V> terms = termsFor(io, select(finite, g, V(1)), earlier...);
      if (!all(finite)) [[unlikely]] {
        terms = {.dx = select(finite || terms.dx == 0, terms.dx, terms.dx * g),
                 .dy = select(finite || terms.dy == 0, terms.dy, terms.dy * g)};
      }
      store(io, terms);
    }
  }

 private:
  template <class Io, class V, class... Earlier>
  SD_LANES static Gradients<V> termsFor(const Io& io, V g, const Earlier&... earlier) {
    if constexpr (kInputs == 2 || Functor::kAttributes > 0) {
      return withAttributes(io, g, std::make_index_sequence<Functor::kAttributes>());
    } else if constexpr (kInputs == 3) {
      return Functor::gradients(io.load(0), io.load(1), g, earlier...);
    } else {
      return Functor::gradients(io.load(0), io.load(1), io.load(2), g);
    }
  }

  template <class Io, class V, size_t... Index>
  SD_LANES static Gradients<V> withAttributes(const Io& io, V g, std::index_sequence<Index...> /*all*/) {
    if constexpr (kInputs == 2) {
      return {.dx = Functor::gradient(io.load(0), g, io.attribute(Index)...), .dy = 0};
    } else {
      return Functor::gradients(io.load(0), io.load(1), g, io.attribute(Index)...);
    }
  }

  template <class Io, class V>
  SD_LANES static void store(const Io& io, const Gradients<V>& terms) {
    const auto masked = io.load(kInputs - 1) == 0;
    if constexpr (WantX) io.store(0, zeroWhere(masked, terms.dx));
    if constexpr (WantY) io.store(1, zeroWhere(masked, terms.dy));
  }
};

// clang-format off
template <class Step, class T>
concept Staged = requires(Scalar<T> v) { Step::Math::prepare(v); };
// clang-format on

SD_TARGET_END

#endif
