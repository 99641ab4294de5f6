// Turns a reducer or a row functor into kernels for one instruction set.
#if defined(SD_ROW_KERNELS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_ROW_KERNELS_INL_H
#undef SD_ROW_KERNELS_INL_H
#else
#define SD_ROW_KERNELS_INL_H
#endif

#include <algorithm>
#include <array>

#include "loops/cpu/FamilyKernels.h"
#include "loops/cpu/Prefetch.h"
#include "loops/lanes/Vector-inl.h"
#include "loops/math/Rows-inl.h"
#include "loops/math/Steps-inl.h"

SD_TARGET_BEGIN

/// One row with the lanes along it, or up to a vector of neighbouring rows with a lane for each.
template <class V>
struct VectorRow {
  using Lanes = V;
  using T = ElementOf<V>;

  std::array<const T*, kMaxRowInputs> inputs;
  T* output;
  Long length;
  bool along;
  /// Unless `along`: the distance between a row's elements, and the number of rows.
  Long stride;
  Long width;

  struct Place {
    const VectorRow& row;
    Long offset;
    Long count;

    SD_LANES V input(int index) const { return load(row.inputs[index] + offset); }
    SD_LANES V output() const { return load(row.output + offset); }
    SD_LANES void store(V lanes) const {
      count == V::kLanes ? lanes.store(row.output + offset) : lanes.storeFirst(row.output + offset, count);
    }

   private:
    SD_LANES V load(const T* source) const {
      // Across rows, this is what the next rows but one will need.
      if constexpr (V::kLanes > 1) cpu::prefetchAhead<sizeof(V)>(source, 2 * sizeof(V));
      return count == V::kLanes ? V::load(source) : V::loadFirst(source, count);
    }
  };

  template <class Visit>
  SD_LANES void forEach(Visit visit) const {
    for (Long left = length, offset = 0; left > 0; left -= step(), offset += along ? V::kLanes : stride)
      visit(Place{*this, offset, along ? std::min<Long>(left, V::kLanes) : width});
  }

  /// Each lane gets its row's state.
  template <class Reducer, class Term>
  SD_LANES auto foldState(Term term) const {
    auto state = Reducer::template identity<V>();
    V position = along ? V::laneNumbers() : 0;
    forEach([&](const Place& at) SD_LAMBDA {
      auto next = Reducer::start(term(at), position);
      if (along && at.count < V::kLanes) {
        const auto none = Reducer::template identity<V>();
        for (size_t i = 0; i < next.size(); ++i) next[i] = select(V::laneNumbers() < at.count, next[i], none[i]);
      }
      state = Reducer::combine(state, next);
      position = position + step();
    });
    return along ? combineLanes<Reducer, V::kLanes / 2>(state) : state;
  }

  template <class Reducer, class Term>
  SD_LANES V fold(Reducer /*reducer*/, Term term) const {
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
  using Result = ReducedOf<Functor, T>;
  static_cast<Result*>(rows.output)[row] = static_cast<Result>(Functor::finish(state).value);
}

template <class Functor, class V>
SD_LANES void reducePart(const DenseRows& rows, Long part, Long first, const VectorRow<V>& row) {
  using T = ElementOf<V>;
  using State = WideState<Functor, T>;
  static_assert(sizeof(State) <= kStateBytes);
  const auto state = row.template foldState<Functor>([](const auto& at) SD_LAMBDA { return at.input(0); });
  std::array<std::array<T, V::kLanes>, std::tuple_size_v<State>> words;
  for (size_t i = 0; i < words.size(); ++i) state[i].store(words[i].data());
  for (Long lane = 0; lane < row.width; ++lane) {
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

/// Along rows this short, combining the lanes would take longer than turning the rows so that each has a lane.
inline constexpr Long kShortRow = 24;

/// `count` runs of `length` elements change places with the runs across them.
template <class T>
SD_LANES void transposeRuns(const T* source, Long sourceStride, T* target, Long targetStride, Long count, Long length) {
  for (Long run = 0; run < count; ++run) {
    for (Long i = 0; i < length; ++i) target[i * targetStride + run] = source[run * sourceStride + i];
  }
}

template <class Functor, class T>
void runPart(const DenseRows& rows, Long part, Long first, Long end) {
  using V = std::conditional_t<std::floating_point<T>, LanesOf<T>, Scalar<T>>;
  constexpr bool kReduces = Functor::kKind == FunctorKind::Reducer;
  const bool contiguous = V::kLanes > 1 && rows.inner == 1;
  const bool turned = contiguous && rows.length <= kShortRow;
  alignas(kCacheLine) std::array<std::array<T, kShortRow * V::kLanes>, Functor::kInputs> turnedRows;
  VectorRow<V> row{};
  row.length = std::min(rows.partLength, rows.length - part * rows.partLength);
  row.along = contiguous && !turned;
  row.stride = turned ? V::kLanes : rows.inner;
  for (Long next = first; next < end; next += row.width) {
    row.width = std::min({Long{V::kLanes}, end - next, turned ? end : rows.inner - next % rows.inner});
    const Long offset = rows.start(next) + part * rows.partLength * rows.inner;
    for (int i = 0; i < Functor::kInputs; ++i) {
      const T* input = static_cast<const T*>(rows.inputs[i]) + offset;
      if (turned) transposeRuns(input, rows.length, turnedRows[i].data(), V::kLanes, row.width, rows.length);
      row.inputs[i] = turned ? turnedRows[i].data() : input;
    }
    if constexpr (kReduces) {
      reducePart<Functor>(rows, part, next, row);
    } else {
      T* output = static_cast<T*>(rows.output) + offset;
      row.output = turned ? turnedRows[0].data() : output;
      Functor::apply(row);
      if (turned) transposeRuns(row.output, V::kLanes, output, rows.length, rows.length, row.width);
    }
  }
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
