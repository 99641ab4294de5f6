#include "libnd4j/Views.h"

#include <algorithm>
#include <numeric>

#include "libnd4j/ArrayInternals.h"
#include "libnd4j/Refuse.h"
#include "libnd4j/Shapes.h"
#include "sd/NDArray.h"

namespace sd {

View permuted(const ShapeInfo& shape, ListView<Long> axes) {
  const AxisValues order = permutationOf(axes, shape.rank());
  if (shape.rank() == 0) return {0, shape};
  AxisValues extents;
  AxisValues strides;
  for (const Long axis : order) {
    extents.push_back(shape.extents()[axis]);
    strides.push_back(shape.strides()[axis]);
  }
  return {0, ShapeInfo(shape.dataType(), extents, strides)};
}

View transposed(const ShapeInfo& shape) { return permuted(shape, reversedAxes(shape.rank())); }

View sliced(const ShapeInfo& shape, Long axis, Long first, Long count, Long step) {
  const int along = normalizeAxis(axis, shape.rank());
  const Long extent = shape.extents()[along];
  const __int128_t last = first + __int128_t{step} * (__int128_t{count} - 1);
  const bool inside = first >= 0 && first < extent && last >= 0 && last < extent;
  if (count < 0 || step == 0 || (count > 0 && !inside)) {
    refuse(count, " elements from index ", first, " with step ", step, " do not fit axis ", along, " of ", shape);
  }
  AxisValues extents(shape.extents());
  AxisValues strides(shape.strides());
  extents[along] = count;
  if (count > 1) strides[along] *= step;
  return {count == 0 || shape.length() == 0 ? 0 : first * shape.strides()[along],
          ShapeInfo(shape.dataType(), extents, strides)};
}

View broadcastView(const ShapeInfo& shape, ListView<Long> extents) {
  const int added = ShapeInfo(shape.dataType(), extents).rank() - shape.rank();
  if (added < 0 || isShapeless(shape)) refuse(shape, " does not broadcast to ", extents);
  AxisValues strides;
  for (int axis = -added; axis < shape.rank(); ++axis) {
    const bool repeats = axis < 0 || shape.extents()[axis] == 1;
    if (!repeats && shape.extents()[axis] != extents[added + axis]) refuse(shape, " does not broadcast to ", extents);
    strides.push_back(repeats ? 0 : shape.strides()[axis]);
  }
  return {0, ShapeInfo(shape.dataType(), extents, strides)};
}

/// From the fastest axis up, each new axis is cut from a run of old axes that continue one another in memory.
std::optional<View> reshaped(const ShapeInfo& shape, ListView<Long> extents) {
  const ShapeInfo dense(shape.dataType(), extents);
  if (dense.length() != shape.length()) refuse(shape, " cannot be reshaped to ", extents);
  if (shape.length() == 0 || shape.isDense()) return View{0, dense};
  AxisValues strides(extents);
  int old = shape.rank();
  Long left = 1;
  Long stride = 1;
  for (int axis = dense.rank() - 1; axis >= 0; --axis) {
    while (left % extents[axis] != 0) {
      if (shape.extents()[--old] == 1) continue;
      if (left == 1) stride = shape.strides()[old];
      if (shape.strides()[old] != stride * left) return std::nullopt;
      left *= shape.extents()[old];
    }
    strides[axis] = extents[axis] == 1 ? 1 : stride;
    stride *= extents[axis];
    left /= extents[axis];
  }
  return View{0, ShapeInfo(shape.dataType(), extents, strides)};
}

AxisValues memoryOrder(const ShapeInfo& shape) {
  std::array<Long, kMaxRank> axes{};
  const std::span own = std::span(axes).first(shape.rank());
  std::iota(own.begin(), own.end(), 0);
  std::ranges::sort(own, {}, [&](Long axis) { return std::pair(-std::abs(shape.strides()[axis]), axis); });
  return AxisValues(ListView<Long>(own.data(), own.size()));
}

NDArray viewOf(const NDArray& base, const View& view) {
  return {static_cast<std::byte*>(base.buffer()) + view.offset * sizeOf(base.dataType()), view.shape, base.device(),
          ArrayInternals::ownerOf(base)};
}

}  // namespace sd
