// Finds the element of a given rank without sorting.
#pragma once

#include "sd/DataType.h"
#include "sd/ListView.h"

namespace sd::cpu {

/// Writes the element that sorting `values` would put at `rank`, or NaN if there is one. The values stay as they are.
using Selector = void (*)(const void* values, Long length, Long rank, void* work, void* selected);

/// Room past the end of each half of the work space, for the sample of a short slice.
inline constexpr Long kSelectionSlack = 64;

/// The elements of work space that a selection among `length` values may touch. It seldom touches more than a tenth.
constexpr Long selectionWorkLength(Long length) { return 2 * (length + kSelectionSlack); }

/// Where a sample's element of that number comes from. Steps of the golden ratio spread evenly, and fall in with no
/// period of the data.
constexpr Long samplePlace(Long number, Long length) {
  const uint64_t phase = static_cast<uint64_t>(number + 1) * 0x9e3779b97f4a7c15;
  return static_cast<Long>(__uint128_t{phase} * static_cast<uint64_t>(length) >> 64);
}

/// For the types of 4 and 8 bytes.
Selector selectorFor(DataType type);

}  // namespace sd::cpu
