// Whether strided arrays share memory.
#pragma once

#include <cstdint>

#include "sd/NDArray.h"

namespace sd {

struct ByteRange {
  uintptr_t begin;
  uintptr_t end;
};

/// The addresses from a non-empty array's lowest byte to just past its highest.
ByteRange byteRange(const NDArray& array);

/// Whether the arrays' byte ranges meet. Cheap, and never wrongly false.
bool mayOverlap(const NDArray& a, const NDArray& b);

/// Whether both put the same index at the same bytes, so that one can be written while the other is read.
bool sameView(const NDArray& a, const NDArray& b);

/// Whether some byte belongs to both. Exact; refuses strides so intricate that a million steps do not decide.
bool overlap(const NDArray& a, const NDArray& b);

/// Whether two indices name the same element. Exact, with the same limit.
bool overlapsItself(const NDArray& array);

}  // namespace sd
