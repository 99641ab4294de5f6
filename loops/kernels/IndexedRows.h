#pragma once

#include <cstdint>

#include "libnd4j/Types.h"

namespace sd {

/// How a scatter joins an element and an update. The numbers are stored in files.
enum class Combination { Assign, Add, Multiply, Min, Max };

/// NaN wins a minimum or a maximum. Signed integers wrap.
template <Combination How, class T>
SD_HOST_DEVICE T combined(T element, T update) {
  using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  if constexpr (How == Combination::Assign) return update;
  if constexpr (How == Combination::Add) return static_cast<Wrapping>(element) + static_cast<Wrapping>(update);
  if constexpr (How == Combination::Multiply) return static_cast<Wrapping>(element) * static_cast<Wrapping>(update);
  const T extreme = (How == Combination::Min ? update < element : update > element) ? update : element;
  return update != update ? update : extreme;  // NOLINT(misc-redundant-expression): a test for NaN
}

/// Calls `visit.template operator()<How, T>()` with the type that a scatter's kernel works in.
template <class Visitor>
void visitCombination(Combination how, DataType type, Visitor visit) {
  const auto inType = [&]<Combination How>() {
    constexpr bool kCompares = How == Combination::Min || How == Combination::Max;
    if (type == DataType::FLOAT32) return visit.template operator()<How, float>();
    if (type == DataType::DOUBLE) return visit.template operator()<How, double>();
    if (type == DataType::INT64)
      return visit.template operator()<How, std::conditional_t<kCompares, int64_t, uint64_t>>();
    visit.template operator()<How, uint64_t>();
  };
  if (how == Combination::Add) return inType.template operator()<Combination::Add>();
  if (how == Combination::Multiply) return inType.template operator()<Combination::Multiply>();
  if (how == Combination::Min) return inType.template operator()<Combination::Min>();
  if (how == Combination::Max) return inType.template operator()<Combination::Max>();
  visitSize(sizeOf(type), [&]<class T>(std::type_identity<T>) { visit.template operator()<Combination::Assign, T>(); });
}

/// A table, dense as [outer, extent, inner], and a list of its rows, dense as [outer, count, inner]. Both are aligned.
struct IndexedRows {
  /// Whether the list is combined with the table, in the order of the indices. Otherwise it is copied from there.
  bool scatters;
  /// For a scatter that computes: float32, float64, or an integer type of 64 bits.
  DataType type;
  void* table;
  void* list;
  /// From -extent up to extent: one for each of the `count` rows, or one for each element of the list.
  const int64_t* indices;
  bool perElement;
  Long outer;
  Long extent;
  Long count;
  Long inner;
  Combination combination = Combination::Add;
  /// On a GPU: the indices' Verdict. The kernel does nothing unless they have passed.
  const uint64_t* verdict = nullptr;

  SD_HOST_DEVICE Long rowOf(int64_t index) const { return index < 0 ? index + extent : index; }
};

}  // namespace sd
