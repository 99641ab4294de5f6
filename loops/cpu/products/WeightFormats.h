// For each WeightFormat, how this machine packs it and multiplies by it.
#pragma once

#include "libnd4j/Memory.h"
#include "loops/cpu/products/ProductKernels.h"
#include "loops/kernels/WeightFormat.h"

namespace sd::cpu {

/// The columns of one strip, in a matrix with dense rows.
struct PlainStrip {
  const void* first;
  DataType type;
  Long leading;
  Long rows;
  Long columns;
};

/// Depths count steps. A step is one term of each sum, or one word of terms.
struct FormatKernels {
  /// The type of a packed element.
  DataType stored;
  Long stripColumns;
  /// Multiplies by a packed strip.
  void (*strip)(const Strip& strip);
  /// How many strips it can take at once, if the left factor has one row.
  Long stripsForRow = 1;
  /// The bytes of scratch memory that it needs for each step.
  Long scratchBytes = 0;

  // For a format with words
  Long termsInStep = 1;
  /// A depth is filled up to a multiple of this.
  Long stepsInRun = 1;
  /// The bytes after a strip's words, and the words after those of a left factor's row.
  Long (*stripNotes)(Long depth) = nullptr;
  Long (*rowNotes)(Long depth) = nullptr;
  void (*interleave)(const PlainStrip& plain, std::byte* packed) = nullptr;

  Long stepsFor(Long terms) const { return roundUp(divideUp(terms, termsInStep), stepsInRun); }
  Long stepBytes() const { return stripColumns * termsInStep * sizeOf(stored); }
  Long stripBytes(Long depth) const { return depth * stepBytes() + (stripNotes == nullptr ? 0 : stripNotes(depth)); }
  Long rowLength(Long depth) const { return depth + (rowNotes == nullptr ? 0 : rowNotes(depth)); }
};

const FormatKernels& kernelsFor(WeightFormat format);

}  // namespace sd::cpu
