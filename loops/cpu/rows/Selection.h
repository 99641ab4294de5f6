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

/// For the types of 4 and 8 bytes.
Selector selectorFor(DataType type);

}  // namespace sd::cpu
