// Turns a reducer or a row functor into kernels for one instruction set.
#if defined(SD_ROW_KERNELS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_ROW_KERNELS_INL_H
#undef SD_ROW_KERNELS_INL_H
#else
#define SD_ROW_KERNELS_INL_H
#endif

#include <algorithm>
#include <array>

#include "loops/cpu/ShardKernels.h"
#include "loops/cpu/elementwise/Planes.h"
#include "loops/cpu/elementwise/Prefetch.h"
#include "loops/lanes/Vector-inl.h"
#include "loops/math/Rows-inl.h"
#include "loops/math/Steps-inl.h"

SD_TARGET_BEGIN

/// One row with the lanes along it, or up to a vector of neighbouring rows with a lane for each.
template <class V>
struct VectorRow {
  using Lanes = V;
  using T = ElementOf<V>;
  static constexpr bool kKeepsOutputs = true;

  const DenseRows& rows;
  std::array<const T*, kMaxRowInputs> inputs = {};
  T* output = nullptr;
  Long length = 0;
  bool along = false;
  /// From one vector to the next.
  Long stride = 0;
  /// Unless `along`: the lanes whose memory may be touched.
  Long width = 0;
  /// In bytes: across rows, what the next rows but one will need.
  Long ahead = 0;

  template <bool Whole>
  struct Place {
    const VectorRow& row;
    Long offset;
    Long position;
    Long count;

    SD_LANES V input(int index) const { return load(sourceOf(index)); }
    SD_LANES auto wideInput(int index) const {
      if constexpr (Whole && std::is_same_v<T, float>) {
        return decltype(wide(V()))::loadWidened(sourceOf(index));
      } else {
        return wide(input(index));
      }
    }
    SD_LANES V weight(int index) const {
      const T* source = static_cast<const T*>(row.rows.weights[index]) + position;
      return row.along ? load(source) : V(*source);
    }
    SD_LANES V output() const { return load(row.output + offset); }
    SD_LANES void store(V lanes) const {
      Whole ? lanes.store(row.output + offset) : lanes.storeFirst(row.output + offset, count);
    }
    SD_LANES bool endsEarly() const { return !Whole && row.along; }

   private:
    SD_LANES const T* sourceOf(int index) const {
      if constexpr (V::kLanes > 1 && Whole) cpu::prefetchAhead<sizeof(V)>(row.inputs[index] + offset, row.ahead);
      return row.inputs[index] + offset;
    }
    SD_LANES V load(const T* source) const { return Whole ? V::load(source) : V::loadFirst(source, count); }
  };

  SD_LANES double attribute(int index) const { return rows.attributes[index]; }
  SD_LANES bool hasWeight(int index) const { return rows.weights[index] != nullptr; }

  template <class Visit>
  SD_LANES void forEach(Visit visit) const {
    const Long wholeEnd = along ? length - V::kLanes + 1 : width == V::kLanes ? length : 0;
    Long position = 0;
    Long offset = 0;
    for (; position < wholeEnd; position += step(), offset += stride)
      visit(Place<true>{*this, offset, position, V::kLanes});
    if constexpr (V::kLanes > 1) {
      for (; position < length; position += step(), offset += stride)
        visit(Place<false>{*this, offset, position, along ? length - position : width});
    }
  }

  /// Its lanes never run along the row.
  template <class Step, class Visit>
  SD_LANES void scan(Step join, bool reversed, Visit visit) const {
    decltype(wide(V())) total = Step::kIdentity;
    forEach([&](auto at) SD_LAMBDA {
      if (reversed) at.offset = (length - 1) * stride - at.offset;
      const auto own = at.wideInput(0);
      visit(at, total, own);
      total = join(total, own);
    });
  }

  /// Each lane gets its row's state.
  template <class Reducer, class Term>
  SD_LANES auto foldState(Term term) const {
    using W = decltype(term(std::declval<Place<true>>()));
    auto state = Reducer::template identity<W>();
    W position = along ? W::laneNumbers() : 0;
    forEach([&](const auto& at) SD_LAMBDA {
      auto next = Reducer::start(term(at), position);
      if (at.endsEarly()) {
        const auto none = Reducer::template identity<W>();
        for (size_t i = 0; i < next.size(); ++i) next[i] = select(W::laneNumbers() < at.count, next[i], none[i]);
      }
      state = advanced<Reducer>(state, next);
      position = position + step();
    });
    return along ? combineLanes<Reducer, V::kLanes / 2>(state) : state;
  }

  template <class Reducer, class Term>
  SD_LANES auto fold(Reducer /*reducer*/, Term term) const {
    return Reducer::finish(foldState<Reducer>(term));
  }

 private:
  SD_LANES Long step() const { return along ? V::kLanes : 1; }

  template <class Reducer, int Distance, class State>
  SD_LANES static State combineLanes(const State& state) {
    if constexpr (Distance == 0) {
      return state;
    } else {
      State other;
      for (size_t i = 0; i < other.size(); ++i) other[i] = swapLanes<Distance>(state[i]);
      return combineLanes<Reducer, Distance / 2>(Reducer::combine(state, other));
    }
  }
};

template <class Functor, class T>
SD_LANES void storeResult(const DenseRows& rows, Long row, const WideState<Functor, T>& state) {
  const T centre = Functor::kCentre == Centre::None ? 0 : static_cast<const T*>(rows.centres)[row];
  static_cast<ReducedOf<Functor, T>*>(rows.output)[row] =
      resultOf<Functor, T>(state, {static_cast<double>(centre), static_cast<double>(rows.length), rows.attributes[0]});
}

template <class Functor, class V>
SD_LANES void reducePart(const DenseRows& rows, Long part, Long first, Long count, const VectorRow<V>& row) {
  using T = ElementOf<V>;
  using State = WideState<Functor, T>;
  static_assert(sizeof(State) <= kStateBytes);
  V centre = 0;
  if constexpr (Functor::kCentre != Centre::None) {
    const T* centres = static_cast<const T*>(rows.centres) + first;
    centre = row.along ? V(*centres) : V::loadFirst(centres, count);
  }
  const auto state =
      row.template foldState<Functor>([&](const auto& at) SD_LAMBDA { return termOf<Functor>(at, centre); });
  if constexpr (V::kLanes > 1 && Functor::kCentre == Centre::None && !Functor::kGivesIndex) {
    if (!row.along && rows.parts == 1) {
      const RowFacts facts{0, static_cast<double>(rows.length), rows.attributes[0]};
      return roundedTo<V>(finished<Functor>(state, facts)).storeFirst(static_cast<T*>(rows.output) + first, count);
    }
  }
  using Word = ElementOf<typename decltype(state)::value_type>;
  std::array<std::array<Word, V::kLanes>, std::tuple_size_v<State>> words;
  for (size_t i = 0; i < words.size(); ++i) state[i].store(words[i].data());
  for (Long lane = 0; lane < count; ++lane) {
    State own;
    for (size_t i = 0; i < words.size(); ++i) own[i] = words[i][lane];
    if (rows.parts == 1) {
      storeResult<Functor, T>(rows, first + lane, own);
    } else {
      static_cast<State*>(rows.states)[part * rows.count() + first + lane] =
          Functor::moved(own, Scalar<WideOf<T>>(part * rows.partLength));
    }
  }
}

template <class Functor, class T>
void mergeParts(const DenseRows& rows, Long first, Long end) {
  auto* states = static_cast<WideState<Functor, T>*>(rows.states);
  for (Long part = 1; part < rows.parts; ++part) {
    for (Long row = first; row < end; ++row)
      states[row] = Functor::combine(states[row], states[part * rows.count() + row]);
  }
  for (Long row = first; row < end; ++row) storeResult<Functor, T>(rows, row, states[row]);
}

/// Along rows this short, combining the lanes would take longer than transposing the rows so that each has a lane.
inline constexpr Long kShortRow = 24;

/// `count` runs of `length` elements change places with the runs across them.
template <class T>
SD_LANES void transposeRuns(cpu::PlaneCopier copy, const T* source, Long sourceStride, T* target, Long targetStride,
                            Long count, Long length) {
  constexpr Long kSize = sizeof(T);
  copy(reinterpret_cast<const std::byte*>(source), reinterpret_cast<std::byte*>(target),
       {count, sourceStride * kSize, kSize}, {length, kSize, targetStride * kSize});
}

template <class Functor, class V>
[[gnu::flatten]] void runPartIn(const DenseRows& given, Long part, Long first, Long end) {
  using T = ElementOf<V>;
  // A copy, which the stores cannot alias.
  const DenseRows rows = given;
  const bool contiguous = V::kLanes > 1 && rows.inner == 1;
  const bool transposed = contiguous && rows.length <= kShortRow;
  const cpu::PlaneCopier copy = transposed ? cpu::planeCopierFor(sizeof(T)) : nullptr;
  alignas(kCacheLine) std::array<std::array<T, kShortRow * V::kLanes>, Functor::kInputs> transposedRows;
  if (transposed) transposedRows = {};
  VectorRow<V> row{rows};
  row.length = std::min(rows.partLength, rows.length - part * rows.partLength);
  row.along = contiguous && !transposed;
  row.stride = contiguous ? V::kLanes : rows.inner;
  constexpr Long kAheadAlong = kIsAvx512 && Functor::kCost <= cpu::kCheapCost ? 0 : cpu::kPrefetchBytes;
  row.ahead = row.along ? kAheadAlong : transposed ? 0 : 2 * Long{sizeof(V)};
  for (Long next = first, count = 0; next < end; next += count) {
    count = row.along ? 1 : std::min({Long{V::kLanes}, end - next, transposed ? end : rows.inner - next % rows.inner});
    row.width = transposed ? V::kLanes : count;
    const Long offset = rows.start(next) + part * rows.partLength * rows.inner;
    for (int i = 0; i < Functor::kInputs; ++i) {
      const T* input = static_cast<const T*>(rows.inputs[i]) + offset;
      if (transposed) transposeRuns(copy, input, rows.length, transposedRows[i].data(), V::kLanes, count, rows.length);
      row.inputs[i] = transposed ? transposedRows[i].data() : input;
    }
    if constexpr (Functor::kKind == FunctorKind::Reducer) {
      reducePart<Functor>(rows, part, next, count, row);
    } else {
      T* output = static_cast<T*>(rows.output) + offset;
      row.output = transposed ? transposedRows[0].data() : output;
      Functor::apply(row);
      if (transposed) transposeRuns(copy, row.output, V::kLanes, output, rows.length, rows.length, count);
    }
  }
}

template <class Functor, class T>
void runPart(const DenseRows& rows, Long part, Long first, Long end) {
  if constexpr (Functor::kKind == FunctorKind::Scan) {
    if (rows.inner == 1 && rows.length > kShortRow) return runPartIn<Functor, Scalar<T>>(rows, part, first, end);
  }
  // A cheap fold waits for its one chain of steps, unless four registers are in flight. Widening doubles float32's two.
  constexpr bool kIsCheap = Functor::kKind == FunctorKind::Reducer && Functor::kCost == 1;
  using V = LanesOf<T, kIsCheap && std::is_same_v<T, double> ? 4 : 2>;
  runPartIn<Functor, std::conditional_t<std::floating_point<T>, V, Scalar<T>>>(rows, part, first, end);
}

template <class Functor, class T>
constexpr cpu::RowKernels rowKernelsOf() {
  cpu::RowKernels kernels{};
  if constexpr (kComputesIn<Functor, T>) {
    kernels.runPart = &runPart<Functor, T>;
    if constexpr (Functor::kKind == FunctorKind::Reducer) kernels.mergeParts = &mergeParts<Functor, T>;
  }
  return kernels;
}

template <class Functor, class... T>
constexpr PerDataType<cpu::RowKernels> makeRowKernels(TypeList<T...> /*rowTypes*/) {
  PerDataType<cpu::RowKernels> kernels;
  ((kernels[kDataTypeOf<T>] = rowKernelsOf<Functor, T>()), ...);
  return kernels;
}

SD_TARGET_END

#endif
