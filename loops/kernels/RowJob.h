// A reduction or a row functor over arrays.
#pragma once

#include "libnd4j/Shapes.h"
#include "loops/kernels/Functor.h"
#include "sd/NDArray.h"

namespace sd {

struct RowJob {
  FunctorId functor;
  /// float32, float64, int64 or uint64.
  DataType computeType;
  /// Of one shape. A row is the elements along `axes`, in C order.
  ListView<const NDArray*> inputs;
  AxisSet axes;
  /// Of that shape too, or for a reducer with extent 1 along `axes`.
  const NDArray* output;
  Attributes attributes = {};
  /// Each has an element for each place in a row, in C order.
  ListView<const NDArray*> weights = {};
};

/// Whether a kernel can take these rows as they lie, and is not left with just a few that are interleaved.
bool fillsVectors(const ShapeInfo& shape, AxisSet axes);

/// Takes arrays of any type, strides and overlap. Those that a kernel cannot use as they lie are copied.
void run(const RowJob& job);

}  // namespace sd
