// NDArray's storage. Whatever reads or writes elements, or is recorded on the tape, is in ops/.
#include "sd/NDArray.h"

#include <cstring>
#include <utility>

#include "libnd4j/DeviceMemory.h"
#include "libnd4j/Memory.h"
#include "libnd4j/Refuse.h"
#include "libnd4j/Shapes.h"
#include "libnd4j/Views.h"
#include "libnd4j/WriteGuard.h"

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

NDArray NDArray::view(ListView<Long> newExtents, ListView<Long> newStrides) const {
  if (isTracked()) refuseUnrecorded(*this);
  return viewOf(*this, {0, ShapeInfo(dataType(), newExtents, newStrides)});
}

NDArray NDArray::elementAt(Long index) const {
  if (index < 0 || index >= lengthOf()) refuse("index ", index, " is out of range for ", shape_);
  Long offset = 0;
  for (int axis = rankOf() - 1; axis >= 0; --axis) {
    offset += index % extents()[axis] * strides()[axis];
    index /= extents()[axis];
  }
  return viewOf(*this, {offset, ShapeInfo(dataType(), {})});
}

void NDArray::refuseNullData() const { refuse("the data of ", shape_, " is a null pointer"); }

void NDArray::requireOnHostAs(DataType type) const {
  if (!device_.isHost()) refuse("the elements of ", shape_, " are on ", device_, ", where the host cannot reach them");
  if (type != dataType()) refuse("the elements of ", shape_, " are not ", type);
}

}  // namespace sd
