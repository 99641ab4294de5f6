// For kernels that take only aligned arrays of their own type, where they run.
#pragma once

#include <algorithm>

#include "libnd4j/Overlap.h"
#include "libnd4j/Views.h"
#include "loops/kernels/Job.h"

namespace sd {

inline bool isNativeTo(const NDArray& array, DataType type, Device device) {
  return array.dataType() == type && array.device() == device &&
         reinterpret_cast<uintptr_t>(array.buffer()) % sizeOf(type) == 0;
}

/// Likewise, and dense in C order.
inline bool suitsKernel(const NDArray& array, DataType type, Device device) {
  return isNativeTo(array, type, device) && array.shape().isDense();
}

inline NDArray copyFor(const NDArray& source, DataType type, Device device) {
  NDArray copy = NDArray::uninitialized(ShapeInfo(type, source.extents()), device);
  if (!copy.isEmpty()) copyArray(source, copy);
  return copy;
}

/// The array itself if it suits, and else a copy.
inline NDArray suitedTo(const NDArray& array, DataType type, Device device) {
  return suitsKernel(array, type, device) ? viewOf(array, {0, array.shape()}) : copyFor(array, type, device);
}

/// Runs `write` on the output itself if that suits a kernel, and else on an array that is then copied there.
template <class Write>
void writeThrough(const NDArray& output, DataType type, ListView<const NDArray*> inputs, Write write) {
  const auto overlaps = [&](const NDArray* input) { return mayOverlap(*input, output); };
  if (suitsKernel(output, type, output.device()) && std::ranges::none_of(inputs, overlaps)) return write(output);
  const NDArray result = NDArray::uninitialized(ShapeInfo(type, output.extents()), output.device());
  write(result);
  copyArray(result, output);
}

}  // namespace sd
