// Reductions that choose or multiply.
#if defined(SD_REDUCERS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_REDUCERS_INL_H
#undef SD_REDUCERS_INL_H
#else
#define SD_REDUCERS_INL_H
#endif

#include "loops/math/Choice-inl.h"
#include "loops/math/FastPathTest-inl.h"
#include "loops/math/Rows-inl.h"
#include "loops/math/Scaled-inl.h"

SD_TARGET_BEGIN

/// As `maximum` or `minimum`: NaN wins, and -0 is less than +0. The largest float is the smallest of the negated ones.
template <bool Largest>
struct Extremum : Reducer<1> {
  template <class V>
  SD_LANES static State<V> identity() {
    return start(Largest ? lowest<V>() : highest<V>(), V(0));
  }

  template <class V>
  SD_LANES static State<V> start(V x, V /*position*/) {
    return {Largest && FloatLanes<V> ? -x : x};
  }

  template <class V>
  SD_LANES static State<V> combine(const State<V>& a, const State<V>& b) {
    if constexpr (requires { minOrNan(a[0], b[0]); }) return {minOrNan(a[0], b[0])};
    if constexpr (FloatLanes<V> && kMinFallsToSecond) {
      // The two differ only beside a NaN or for two zeros, and then their bits together are a NaN or -0.
      return {fromBits(bitsOf(min(a[0], b[0])) | bitsOf(min(b[0], a[0])))};
    }
    return {Extreme < Largest && !FloatLanes < V >> ::apply(a[0], b[0])};
  }

  template <class V>
  SD_LANES static V finish(const State<V>& state) {
    return Largest && FloatLanes<V> ? -state[0] : state[0];
  }
};

using Max = Extremum<true>;
using Min = Extremum<false>;

/// The position of the first NaN, or else of the first among the largest or smallest. Its state is the value and its
/// position.
template <bool Largest>
struct PlaceOfExtremum : Reducer<2, ResultType::Promoted, 2> {
  static constexpr bool kGivesIndex = true;

  template <class V>
  SD_LANES static State<V> identity() {
    return {Largest ? lowest<V>() : highest<V>(), 0};
  }

  template <class V>
  SD_LANES static State<V> start(V x, V position) {
    return {x, position};
  }

  template <class V>
  SD_LANES static State<V> combine(const State<V>& a, const State<V>& b) {
    const auto aHolds = (Largest ? a[0] >= b[0] : a[0] <= b[0]) || isNan(a[0]);
    const auto bHolds = (Largest ? b[0] >= a[0] : b[0] <= a[0]) || isNan(b[0]);
    const auto aWins = aHolds && !(bHolds && b[1] < a[1]);
    return {select(aWins, a[0], b[0]), select(aWins, a[1], b[1])};
  }

  template <class V>
  SD_LANES static State<V> advance(const State<V>& state, const State<V>& next) {
    const auto stays = (Largest ? state[0] >= next[0] : state[0] <= next[0]) || isNan(state[0]);
    return {select(stays, state[0], next[0]), select(stays, state[1], next[1])};
  }

  template <class V>
  SD_LANES static State<V> moved(const State<V>& state, V firstPosition) {
    return {state[0], state[1] + firstPosition};
  }

  template <class V>
  SD_LANES static V finish(const State<V>& state) {
    return state[1];
  }
};

using ArgMax = PlaceOfExtremum<true>;
using ArgMin = PlaceOfExtremum<false>;

/// Whether all elements are non-zero, or any.
template <bool Every>
struct Quantifier : Reducer<1, ResultType::Comparison> {
  template <class V>
  SD_LANES static State<V> identity() {
    return {Every ? 1 : 0};
  }

  template <class V>
  SD_LANES static State<V> start(V x, V /*position*/) {
    return {zeroWhere(x == 0, V(1))};
  }

  template <class V>
  SD_LANES static State<V> combine(const State<V>& a, const State<V>& b) {
    return {Every ? min(a[0], b[0]) : max(a[0], b[0])};
  }

  template <class V>
  SD_LANES static V finish(const State<V>& state) {
    return state[0];
  }
};

using All = Quantifier<true>;
using Any = Quantifier<false>;

/// A float product sets its exponent apart when it strays, so only the result can overflow or vanish.
struct Product : Reducer<2, ResultType::Promoted, 2> {
  static constexpr bool kWraps = true;

  template <class V>
  SD_LANES static State<V> identity() {
    return {1, 0};
  }

  template <class V>
  SD_LANES static State<V> start(V x, V /*position*/) {
    // Adding -0 changes nothing, so the compiler drops it.
    return {x, -0.0};
  }

  template <class V>
  SD_LANES static State<V> combine(const State<V>& a, const State<V>& b) {
    const V product = a[0] * b[0];
    if constexpr (FloatLanes<V>) {
      FastPathTest<V> test;
      test.requireWithin(abs(product), 0x1p-100, 0x1p100);
      if (!test.allPassed()) [[unlikely]] {
        const Scaled<V> parts = scaled(a[0]) * scaled(b[0]);
        return {parts.mantissa, a[1] + b[1] + parts.exponent};
      }
    }
    return {product, a[1] + b[1]};
  }

  template <class V>
  SD_LANES static V finish(const State<V>& state) {
    if constexpr (FloatLanes<V>) {
      if (!all(state[1] == 0)) return unscaled(scaled(state[0]) * Scaled<V>{1, state[1]});
    }
    return state[0];
  }
};

/// For each element, the product of its row's other elements: the slope of their product. Zeros and infinities are
/// counted apart from the product, since no division could take one out again.
struct ProductOfOthers : OnRows<1, 8> {
  template <class Row>
  SD_LANES static void apply(const Row& row) {
    using Wide = decltype(wide(typename Row::Lanes()));
    constexpr double kInfinity = FormatOf<Wide>::kInfinity;
    const auto isZero = [](const auto& at) SD_LAMBDA { return zeroWhere(at.wideInput(0) != 0, Wide(1)); };
    const auto isInfinite = [](const auto& at)
                                SD_LAMBDA { return zeroWhere(abs(at.wideInput(0)) != kInfinity, Wide(1)); };
    const auto factor = [](const auto& at) SD_LAMBDA {
      const Wide x = at.wideInput(0);
      return select(x == 0 || abs(x) == kInfinity, copySign(Wide(1), x), x);
    };
    const Wide zeros = row.fold(WideSum(), isZero);
    const Wide infinities = row.fold(WideSum(), isInfinite);
    const auto product = row.template foldState<Product>(factor);
    const Scaled<Wide> whole = scaled(product[0]) * Scaled<Wide>{1, product[1]};
    row.forEach([&](const auto& at) SD_LAMBDA {
      Scaled<Wide> others = whole / scaled(factor(at));
      others.mantissa = select(zeros > isZero(at), others.mantissa * 0, others.mantissa);
      others.mantissa = select(infinities > isInfinite(at), others.mantissa * kInfinity, others.mantissa);
      at.store(roundedTo<typename Row::Lanes>(unscaled(others)));
    });
  }
};

SD_TARGET_END

#define SD_FUNCTORS_Reducers(ROW) \
  ROW(Max, always)                \
  ROW(Min, always)                \
  ROW(ArgMax, argmax)             \
  ROW(ArgMin, argmin)             \
  ROW(All, all)                   \
  ROW(Any, any)                   \
  ROW(Product, reduce_prod)       \
  ROW(ProductOfOthers, reduce_prod)

#endif
