// Reductions other than sums, which any job can form.
#if defined(SD_REDUCERS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_REDUCERS_INL_H
#undef SD_REDUCERS_INL_H
#else
#define SD_REDUCERS_INL_H
#endif

#include "loops/math/Choice-inl.h"
#include "loops/math/Rows-inl.h"

SD_TARGET_BEGIN

template <class V>
SD_LANES V highest() {
  using Limits = std::numeric_limits<ElementOf<V>>;
  return Limits::has_infinity ? Limits::infinity() : Limits::max();
}

/// As `maximum` or `minimum`: NaN wins, and -0 is less than +0.
template <bool Largest>
struct Extremum : Reducer<1> {
  template <class V>
  SD_LANES static State<V> identity() {
    return {Largest ? lowest<V>() : highest<V>()};
  }

  template <class V>
  SD_LANES static State<V> start(V x, V /*position*/) {
    return {x};
  }

  template <class V>
  SD_LANES static State<V> combine(const State<V>& a, const State<V>& b) {
    return {Extreme<Largest>::apply(a[0], b[0])};
  }

  template <class V>
  SD_LANES static V finish(const State<V>& state) {
    return state[0];
  }
};

using Max = Extremum<true>;
using Min = Extremum<false>;

/// The position of the first NaN, or else of the first among the largest. Its state is the value and its position.
struct ArgMax : Reducer<2, ResultType::Promoted, 2> {
  static constexpr bool kGivesIndex = true;

  template <class V>
  SD_LANES static State<V> identity() {
    return {lowest<V>(), std::numeric_limits<ElementOf<V>>::max()};
  }

  template <class V>
  SD_LANES static State<V> start(V x, V position) {
    return {x, position};
  }

  template <class V>
  SD_LANES static State<V> combine(const State<V>& a, const State<V>& b) {
    const auto aHolds = a[0] >= b[0] || isNan(a[0]);
    const auto bHolds = b[0] >= a[0] || isNan(b[0]);
    const auto aWins = aHolds && !(bHolds && b[1] < a[1]);
    return {select(aWins, a[0], b[0]), select(aWins, a[1], b[1])};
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

SD_TARGET_END

#define SD_FUNCTORS_Reducers(ROW) \
  ROW(Max, reduce_max)            \
  ROW(Min, reduce_min)            \
  ROW(ArgMax, argmax)

#endif
