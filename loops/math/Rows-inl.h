// The two kinds of functor that take a row at a time.
//
// A reducer folds a row into a state of up to four lanes. It has `identity`, `start(x, position)`, `combine` and
// `finish`. `combine` gives the same bits for its operands in either order, and the back end chooses how they are
// grouped. With a `kCentre`, x comes less its row's centre. `finish` may take RowFacts too.
//
// A row functor has `apply(row)`, and may go over its row several times:
//
//   row.fold(Reducer(), term)   the reducer's result for `term(at)` at each place; `foldState` gives its state
//   row.forEach(visit)          calls `visit(at)` at each place
//   row.scan(Step(), reversed, visit)
//                               calls `visit(at, before, own)`, with input 0's total so far and its term, both wide. A
//                               `Step` joins two totals, and has a `kIdentity`
//
// The row has `length`, `attribute(i)` and `hasWeight(i)`. A place has `input(i)`, `wideInput(i)`, `weight(i)`,
// `output()` and `store(lanes)`. Only where the row has `kKeepsOutputs` may a fold store, and `output()` read that
// back.
//
// The lanes may run along one row or across several. The output may be an input, which a store then replaces.
#if defined(SD_ROWS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_ROWS_INL_H
#undef SD_ROWS_INL_H
#else
#define SD_ROWS_INL_H
#endif

#include <array>
#include <limits>

#include "loops/math/Basics-inl.h"

SD_TARGET_BEGIN

/// Narrower integers are exact in a float type.
using RowTypes = TypeList<int64_t, uint64_t, float, double>;

template <int Inputs, int Cost>
struct OnRows : OnFloats<Inputs, Cost> {
  static constexpr FunctorKind kKind = FunctorKind::Row;
};

/// `Words` is the number of lanes in its state.
template <int Words, ResultType Result = ResultType::Promoted, int Cost = 1>
struct Reducer : Traits<1, Result, Cost> {
  static constexpr FunctorKind kKind = FunctorKind::Reducer;

  /// Whether float32 elements reach it as float64, where no square or sum of them is out of range.
  static constexpr bool kWidens = false;

  template <class V>
  using State = std::array<V, Words>;

  /// The state that a part would have if its positions had not started at 0.
  template <class V>
  SD_LANES static State<V> moved(const State<V>& state, V /*firstPosition*/) {
    return state;
  }
};

/// The type in which the parts of a row are combined, and what a reducer writes.
template <class T>
using WideOf = std::conditional_t<std::floating_point<T>, double, T>;

template <class Functor, class T>
using WideState = typename Functor::template State<Scalar<WideOf<T>>>;

template <class Functor, class T>
using ReducedOf = std::conditional_t<Functor::kGivesIndex, int64_t, T>;

template <class V>
SD_LANES auto wide(V a) {
  if constexpr (std::is_same_v<ElementOf<V>, float>) {
    return widen(a);
  } else {
    return a;
  }
}

/// The inverse of `wide`.
template <class V, class Wide>
SD_LANES V roundedTo(Wide a) {
  if constexpr (std::is_same_v<V, Wide>) {
    return a;
  } else {
    return narrow(a);
  }
}

/// What a reducer's `start` gets for an element.
template <class Functor, class Place, class V>
SD_LANES auto termOf(const Place& at, V centre) {
  if constexpr (Functor::kWidens) {
    return Functor::kCentre == Centre::None ? at.wideInput(0) : at.wideInput(0) - wide(centre);
  } else {
    return Functor::kCentre == Centre::None ? at.input(0) : at.input(0) - centre;
  }
}

/// `combine`, for a `next` that comes later in the row. A reducer may have a quicker `advance` for that.
template <class Functor, class State>
SD_LANES State advanced(const State& state, const State& next) {
  if constexpr (requires { Functor::advance(state, next); }) {
    return Functor::advance(state, next);
  } else {
    return Functor::combine(state, next);
  }
}

struct RowFacts {
  double centre;
  double length;
  double attribute;
};

template <class Functor, class State>
SD_LANES auto finished(const State& state, const RowFacts& facts) {
  if constexpr (requires { Functor::finish(state); }) {
    return Functor::finish(state);
  } else {
    return Functor::finish(state, facts);
  }
}

template <class Functor, class T>
SD_LANES ReducedOf<Functor, T> resultOf(const WideState<Functor, T>& state, const RowFacts& facts) {
  return static_cast<ReducedOf<Functor, T>>(finished<Functor>(state, facts).value);
}

template <class V>
SD_LANES V highest() {
  using Limits = std::numeric_limits<ElementOf<V>>;
  return Limits::has_infinity ? Limits::infinity() : Limits::max();
}

template <class V>
SD_LANES V lowest() {
  using Limits = std::numeric_limits<ElementOf<V>>;
  return Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
}

/// A plain sum, for terms that are wide.
struct WideSum : Reducer<1, ResultType::Float> {
  static constexpr bool kWidens = true;

  template <class V>
  SD_LANES static State<V> identity() {
    return {0};
  }

  template <class V>
  SD_LANES static State<V> start(V x, V /*position*/) {
    return {x};
  }

  template <class V>
  SD_LANES static State<V> combine(const State<V>& a, const State<V>& b) {
    return {a[0] + b[0]};
  }

  template <class V>
  SD_LANES static V finish(const State<V>& state) {
    return state[0];
  }
};

/// A sum that carries what each addition loses (Knuth's two-sum). Its terms must be finite, or it is NaN.
struct CompensatedSum : Reducer<2, ResultType::Float> {
  template <class V>
  SD_LANES static State<V> identity() {
    return {0, 0};
  }

  template <class V>
  SD_LANES static State<V> start(V x, V /*position*/) {
    // Adding -0 changes nothing, so the compiler drops it.
    return {x, -0.0};
  }

  template <class V>
  SD_LANES static State<V> combine(const State<V>& a, const State<V>& b) {
    const Pair<V> sum = exactSum(a[0], b[0]);
    return {sum.high, a[1] + b[1] + sum.low};
  }

  template <class V>
  SD_LANES static V finish(const State<V>& state) {
    return state[0] + state[1];
  }
};

SD_TARGET_END

#endif
