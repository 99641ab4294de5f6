// Views as arithmetic on extents and strides, which needs no elements.
#pragma once

#include <optional>

#include "sd/NDArray.h"

namespace sd {

/// Elements of another array. The first lies `offset` elements from that array's first.
struct Window {
  Long offset;
  ShapeInfo shape;
};

/// Axis i of the result is `axes[i]`. Refuses a list that is no permutation.
Window permuted(const ShapeInfo& shape, ListView<Long> axes);
/// With the axes in reverse order.
Window transposed(const ShapeInfo& shape);
/// `count` elements along `axis`, from index `first`, `step` apart.
Window sliced(const ShapeInfo& shape, Long axis, Long first, Long count, Long step = 1);
/// Likewise, of a window.
inline Window narrowed(const Window& window, Long axis, Long first, Long count, Long step = 1) {
  const Window part = sliced(window.shape, axis, first, count, step);
  return {part.shape.length() == 0 ? 0 : window.offset + part.offset, part.shape};
}
Window stretched(const ShapeInfo& shape, ListView<Long> extents);
/// The same elements in C order under extents of the same length, if strides can express that.
std::optional<Window> reshaped(const ShapeInfo& shape, ListView<Long> extents);

/// It is not tracked.
NDArray viewOf(const NDArray& base, const Window& window);

}  // namespace sd
