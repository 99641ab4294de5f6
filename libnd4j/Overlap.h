// Whether strided arrays share memory.
#pragma once

#include <cstdint>

#include "sd/ShapeInfo.h"

namespace sd {

class NDArray;

/// Where an array's elements lie.
struct StridedMemory {
  StridedMemory(uintptr_t address, const ShapeInfo& layout) : first(address), shape(layout) {}
  StridedMemory(const NDArray& array);

  /// The address of the element at index 0.
  uintptr_t first;
  const ShapeInfo& shape;
};

struct ByteRange {
  uintptr_t begin;
  uintptr_t end;
};

/// The addresses from a non-empty array's lowest byte to just past its highest.
ByteRange byteRange(StridedMemory memory);

/// Whether the arrays' byte ranges meet. Cheap, and never wrongly false.
bool mayOverlap(StridedMemory a, StridedMemory b);

/// Whether both put the same index at the same bytes, so that one can be written while the other is read.
bool sameView(StridedMemory a, StridedMemory b);

/// Whether some byte belongs to both. Exact; refuses strides so intricate that a million steps do not decide.
bool overlap(StridedMemory a, StridedMemory b);

/// Whether two indices name the same element. Exact, with the same limit.
bool overlapsItself(const ShapeInfo& shape);

}  // namespace sd
