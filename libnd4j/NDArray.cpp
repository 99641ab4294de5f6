// NDArray's storage and views. Whatever reads or writes elements is in ops/NDArrayArithmetic.cpp.
#include "sd/NDArray.h"

#include <bitset>
#include <cstring>
#include <utility>

#include "libnd4j/DeviceMemory.h"
#include "libnd4j/Memory.h"
#include "libnd4j/Refuse.h"
#include "libnd4j/Shapes.h"
#include "libnd4j/Track.h"

namespace sd {
namespace {

size_t byteLength(const ShapeInfo& shape) { return shape.length() * sizeOf(shape.dataType()); }

}  // namespace

NDArray::NDArray(DataType type, ListView<Long> extents, char order)
    : NDArray(uninitialized(ShapeInfo(type, extents, order))) {
  if (!isEmpty()) std::memset(first_, 0, byteLength(shape_));
}

NDArray::NDArray(void* first, const ShapeInfo& shape, std::shared_ptr<void> owner)
    : first_(first), owner_(std::move(owner)), shape_(shape) {
  if (first == nullptr && !isEmpty()) refuseNullData();
}

NDArray::NDArray(void* first, const Long* shapeInfo, std::shared_ptr<void> owner)
    : first_(first), owner_(std::move(owner)), shape_(shapeInfo) {
  if (first == nullptr && !isEmpty()) refuseNullData();
}

NDArray::NDArray(void* first, const ShapeInfo& shape, Device device, std::shared_ptr<void> owner)
    : NDArray(first, shape, std::move(owner)) {
  device_ = device;
}

NDArray NDArray::uninitialized(const ShapeInfo& like, Device device) {
  const auto bytes = static_cast<Long>(byteLength(like));
  const auto memory = device.isHost() ? allocateHost(bytes) : deviceMemory().allocate(device, bytes);
  return {memory.get(), like.dense(), device, memory};
}

NDArray NDArray::fromValues(DataType type, ListView<Long> extents, const void* values, size_t count) {
  const ShapeInfo shape(type, extents);
  if (std::cmp_not_equal(count, shape.length())) refuse(shape, " needs ", shape.length(), " values, not ", count);
  NDArray array = uninitialized(shape);
  if (count != 0) std::memcpy(array.first_, values, byteLength(shape));
  return array;
}

Long NDArray::sizeAt(int axis) const { return extents()[normalizeAxis(axis, rankOf())]; }

NDArray NDArray::permute(ListView<int> axes) const {
  if (std::cmp_not_equal(axes.size(), rankOf())) refuse("axes ", axes, " do not permute ", shape_);
  AxisValues newExtents;
  AxisValues newStrides;
  std::bitset<kMaxRank> seen;
  for (const int given : axes) {
    const int axis = normalizeAxis(given, rankOf());
    if (seen[axis]) refuse("axes ", axes, " do not permute ", shape_);
    seen[axis] = true;
    newExtents.push_back(extents()[axis]);
    newStrides.push_back(strides()[axis]);
  }
  if (rankOf() == 0) return *this;
  NDArray permuted = window(0, newExtents, newStrides);
  if (!isTracked()) return permuted;
  return trackedLike(*this, permuted, [order = std::vector(axes.begin(), axes.end())](const NDArray& other) {
    return other.permute(order);
  });
}

NDArray NDArray::transpose() const {
  std::array<int, kMaxRank> axes{};
  for (int axis = 0; axis < rankOf(); ++axis) axes[axis] = rankOf() - 1 - axis;
  return permute({axes.data(), static_cast<size_t>(rankOf())});
}

NDArray NDArray::slice(int axis, Long first, Long count, Long step) const {
  axis = normalizeAxis(axis, rankOf());
  const Long extent = extents()[axis];
  const __int128_t last = first + __int128_t{step} * (__int128_t{count} - 1);
  const bool inside = first >= 0 && first < extent && last >= 0 && last < extent;
  if (count < 0 || step == 0 || (count > 0 && !inside)) {
    refuse(count, " elements from index ", first, " with step ", step, " do not fit axis ", axis, " of ", shape_);
  }
  AxisValues newExtents(extents());
  AxisValues newStrides(strides());
  newExtents[axis] = count;
  if (count > 1) newStrides[axis] *= step;
  return trackedLike(*this, window(count == 0 ? 0 : first * strides()[axis], newExtents, newStrides),
                     [=](const NDArray& other) { return other.slice(axis, first, count, step); });
}

NDArray NDArray::broadcastTo(ListView<Long> target) const {
  const int added = ShapeInfo(dataType(), target).rank() - rankOf();
  if (added < 0 || isShapeless(shape_)) refuse(shape_, " does not broadcast to ", target);
  AxisValues newStrides;
  for (int axis = -added; axis < rankOf(); ++axis) {
    const bool stretched = axis < 0 || extents()[axis] == 1;
    if (!stretched && extents()[axis] != target[added + axis]) refuse(shape_, " does not broadcast to ", target);
    newStrides.push_back(stretched ? 0 : strides()[axis]);
  }
  return trackedLike(*this, window(0, target, newStrides),
                     [all = AxisValues(target)](const NDArray& other) { return other.broadcastTo(all); });
}

NDArray NDArray::view(ListView<Long> newExtents, ListView<Long> newStrides) const {
  if (isTracked()) refuseUnrecorded(*this);
  return window(0, newExtents, newStrides);
}

NDArray NDArray::window(Long offset, ListView<Long> newExtents, ListView<Long> newStrides) const {
  return {static_cast<std::byte*>(buffer()) + offset * sizeOf(dataType()),
          ShapeInfo(dataType(), newExtents, newStrides), device_, owner_};
}

NDArray NDArray::elementAt(Long index) const {
  if (index < 0 || index >= lengthOf()) refuse("index ", index, " is out of range for ", shape_);
  Long offset = 0;
  for (int axis = rankOf() - 1; axis >= 0; --axis) {
    offset += index % extents()[axis] * strides()[axis];
    index /= extents()[axis];
  }
  return window(offset, {}, {});
}

void NDArray::refuseNullData() const { refuse("the data of ", shape_, " is a null pointer"); }

void NDArray::requireOnHostAs(DataType type) const {
  if (!device_.isHost()) refuse("the elements of ", shape_, " are on ", device_, ", where the host cannot reach them");
  if (type != dataType()) refuse("the elements of ", shape_, " are not ", type);
}

}  // namespace sd
