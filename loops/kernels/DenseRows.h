#pragma once

#include <array>

#include "loops/kernels/Functor.h"
#include "sd/DataType.h"
#include "sd/ListView.h"

namespace sd {

inline constexpr int kMaxRowInputs = 2;
inline constexpr int kMaxRowWeights = 2;
/// The bytes that any reducer's state takes in memory.
inline constexpr Long kStateBytes = 32;
/// So that float32 holds each position in a part.
inline constexpr Long kLongestPart = Long{1} << 24;
/// The float32 elements of a row that a GPU moves at once, where the row's length allows.
inline constexpr int kRowPack = 4;

/// The types of a kernel's arrays. They are the compute type, except that a GPU takes 16-bit floats as they lie.
struct StoredTypes {
  DataType inputs;
  DataType weights;
  DataType output;
};

/// Aligned arrays that are dense as [outer, length, inner]. A row runs along the middle axis, and
/// the rows are numbered over the other two. A reducer's output has one element for each.
struct DenseRows {
  std::array<const void*, kMaxRowInputs> inputs;
  void* output;
  Long outer;
  Long length;
  Long inner;

  /// For a functor that takes them: an element for each place in a row, or null.
  std::array<const void*, kMaxRowWeights> weights = {};
  /// For a centred reducer: an element for each row.
  const void* centres = nullptr;
  Attributes attributes = {};

  /// A back end may cut a reducer's rows into parts. Their states then go to `states`, as [parts, rows].
  Long parts = 1;
  Long partLength = length;
  void* states = nullptr;

  SD_HOST_DEVICE Long count() const { return outer * inner; }
  /// The offset of a row's first element.
  SD_HOST_DEVICE Long start(Long row) const {
    return inner == 1 ? row * length : row / inner * length * inner + row % inner;
  }
};

}  // namespace sd
