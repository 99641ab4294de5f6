// Views as arithmetic on extents and strides, which needs no elements.
#pragma once

#include <optional>

#include "libnd4j/Shapes.h"
#include "sd/ShapeInfo.h"

namespace sd {

class NDArray;

/// Elements of another array. The first lies `offset` elements from that array's first.
struct View {
  Long offset;
  ShapeInfo shape;
};

/// Axis i of the result is `axes[i]`. Refuses a list that is no permutation.
View permuted(const ShapeInfo& shape, ListView<Long> axes);
/// With the axes in reverse order.
View transposed(const ShapeInfo& shape);
/// `count` elements along `axis`, from index `first`, `step` apart.
View sliced(const ShapeInfo& shape, Long axis, Long first, Long count, Long step = 1);
/// A slice of a view.
inline View narrowed(const View& view, Long axis, Long first, Long count, Long step = 1) {
  const View part = sliced(view.shape, axis, first, count, step);
  return {part.shape.length() == 0 ? 0 : view.offset + part.offset, part.shape};
}
View broadcastView(const ShapeInfo& shape, ListView<Long> extents);
/// The same elements in C order under extents of the same length, if strides can express that.
std::optional<View> reshaped(const ShapeInfo& shape, ListView<Long> extents);

/// The axes from the slowest in memory to the fastest.
AxisValues memoryOrder(const ShapeInfo& shape);

/// The view is not tracked.
NDArray viewOf(const NDArray& base, const View& view);

}  // namespace sd
