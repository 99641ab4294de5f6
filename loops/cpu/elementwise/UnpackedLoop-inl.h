// Turns a cheap functor into unpacked loops for one instruction set.
#if defined(SD_UNPACKED_LOOP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_UNPACKED_LOOP_INL_H
#undef SD_UNPACKED_LOOP_INL_H
#else
#define SD_UNPACKED_LOOP_INL_H
#endif

#include <utility>

#include "libnd4j/Memory.h"
#include "loops/cpu/elementwise/Prefetch.h"
#include "loops/cpu/elementwise/UnpackedLoop.h"
#include "loops/lanes/Vector-inl.h"
#include "loops/math/Steps-inl.h"

SD_TARGET_BEGIN

#if SD_HAS_VECTORS
template <class T, int Inputs>
struct RowPointers {
  std::array<const T*, Inputs> inputs;
  /// 0 keeps a broadcast input at its start, where one vector of copies lies.
  std::array<Long, Inputs> masks;
  T* output;
  Attributes attributes;
};

template <class V, int Inputs>
struct RowIo {
  const RowPointers<ElementOf<V>, Inputs>& row;
  Long position;
  V& result;

  SD_LANES V load(int input) const { return V::load(row.inputs[input] + (position & row.masks[input])); }
  SD_LANES V attribute(int index) const { return row.attributes[index]; }
  SD_LANES void store(int /*output*/, V lanes) const { result = lanes; }
};

template <class Functor, class V>
SD_LANES V resultAt(const RowPointers<ElementOf<V>, Functor::kInputs>& row, Long position) {
  V result;
  Forward<Functor>::complete(RowIo<V, Functor::kInputs>{row, position, result});
  return result;
}

/// The row's first and last vectors may overlap those between, which can then be aligned. Each is computed before its
/// neighbour is stored, since the output may be an input. An earlier look at the row's end would wait for memory.
template <class Functor, class T, bool Streams>
SD_LANES void runRow(const RowPointers<T, Functor::kInputs>& row, Long length) {
  using V = LanesOf<T, 1>;
  constexpr Long kShortestAligned = 8 * V::kLanes;
  if (length < V::kLanes) [[unlikely]] {
#pragma GCC unroll 1
    for (Long at = 0; at < length; ++at) resultAt<Functor, Scalar<T>>(row, at).store(row.output + at);
    return;
  }
  const Long last = length - V::kLanes;
  const V head = resultAt<Functor, V>(row, 0);
  const auto skew = static_cast<Long>(reinterpret_cast<uintptr_t>(row.output) % sizeof(V) / sizeof(T));
  // A line that is written both past the caches and through them would be read from memory.
  Long at = Streams ? 0 : V::kLanes - (length < kShortestAligned ? 0 : skew);
  if constexpr (!Streams && !kIsAvx512) {
    // Two registers at a time, so that no line is asked for twice.
    using W = LanesOf<T, 2>;
    for (; at + W::kLanes <= last; at += W::kLanes) {
      for (int i = 0; i < Functor::kInputs; ++i) cpu::prefetchAhead<sizeof(W)>(row.inputs[i] + (at & row.masks[i]));
      cpu::prefetchAhead<sizeof(W)>(row.output + at);
      resultAt<Functor, W>(row, at).store(row.output + at);
    }
  }
  for (; Streams ? at <= last : at + V::kLanes <= last; at += V::kLanes) {
    const V result = resultAt<Functor, V>(row, at);
    Streams ? result.stream(row.output + at) : result.store(row.output + at);
  }
  if (Streams && at == length) return;
  const V tail = resultAt<Functor, V>(row, last);
  if constexpr (!Streams) {
    if (at < last) resultAt<Functor, V>(row, at).store(row.output + at);
    head.store(row.output);
  }
  tail.store(row.output + last);
}

template <class Functor, class T, bool Streams>
void runRows(const cpu::UnpackedRows& given) {
  constexpr int kInputs = Functor::kInputs;
  using V = LanesOf<T, kIsAvx512 ? 1 : 2>;
  // A copy, which the stores cannot alias.
  const cpu::UnpackedRows rows = given;
  alignas(kCacheLine) std::array<std::array<T, V::kLanes>, kInputs> copies;
  RowPointers<T, kInputs> row;
  if constexpr (Functor::kAttributes > 0) row.attributes = *rows.attributes;
  for (Long index = 0; index < rows.count; ++index) {
    row.output = reinterpret_cast<T*>(rows.output.data + index * rows.output.step);
    for (int i = 0; i < kInputs; ++i) {
      const cpu::UnpackedRows::Operand& input = rows.inputs[i];
      const auto* first = reinterpret_cast<const T*>(input.data + index * input.step);
      if (input.broadcast) V(*first).store(copies[i].data());
      row.inputs[i] = input.broadcast ? copies[i].data() : first;
      row.masks[i] = input.broadcast ? 0 : -1;
    }
    runRow<Functor, T, Streams>(row, rows.length);
  }
}

template <class Functor, class T>
void unpackedLoop(cpu::UnpackedRows rows) {
  if constexpr (IsReversed<Functor>) {
    std::swap(rows.inputs[0], rows.inputs[1]);
    unpackedLoop<typename Functor::Unreversed, T>(rows);
  } else {
    (rows.streams ? runRows<Functor, T, true> : runRows<Functor, T, false>)(rows);
  }
}
#endif

template <class Functor>
constexpr PerDataType<cpu::UnpackedLoop> unpackedLoops() {
  PerDataType<cpu::UnpackedLoop> loops = {};
#if SD_HAS_VECTORS
  if constexpr (Functor::kCost <= cpu::kCheapCost && !kGivesBool<Functor> && Functor::kTakesFloats) {
    loops[DataType::FLOAT32] = &unpackedLoop<Functor, float>;
    loops[DataType::DOUBLE] = &unpackedLoop<Functor, double>;
  }
#endif
  return loops;
}

SD_TARGET_END

#endif
