#include "loops/kernels/Tensor.h"

#include <cstring>

#include "libnd4j/ArrayInternals.h"
#include "libnd4j/DeviceMemory.h"
#include "libnd4j/Refuse.h"

namespace sd {

Tensor Tensor::movedAxis(int from, int to) const {
  const int moved = normalizeAxis(from, rank());
  const int place = normalizeAxis(to, rank());
  AxisValues axes;
  for (int axis = 0, other = 0; axis < rank(); ++axis) {
    if (other == moved) ++other;
    axes.push_back(axis == place ? moved : other++);
  }
  return permuted(axes);
}

Tensor Tensor::transposedMatrices() const {
  AxisValues axes;
  for (int axis = 0; axis < rank(); ++axis) axes.push_back(axis);
  std::swap(axes[rank() - 1], axes[rank() - 2]);
  return permuted(axes);
}

bool PackedTensor::hasElementsOf(const PackedTensor& other) const {
  const ListView<Long> extents = significantExtents(shape.extents());
  bool same = buffer == other.buffer && offset == other.offset && shape.dataType() == other.shape.dataType() &&
              extents == significantExtents(other.shape.extents());
  for (size_t axis = 0; same && axis < extents.size(); ++axis) {
    same = extents[axis] == 1 ||
           shape.strides().last(extents.size())[axis] == other.shape.strides().last(extents.size())[axis];
  }
  return same;
}

ShapeInfo withoutGaps(const ShapeInfo& shape) {
  if (shape.isDense() || shape.length() == 0) return shape.dense();
  for (Long covered = 1; covered < shape.length();) {
    int axis = 0;
    while (axis < shape.rank() && (shape.extents()[axis] == 1 || shape.strides()[axis] != covered)) ++axis;
    if (axis == shape.rank()) return shape.dense();
    covered *= shape.extents()[axis];
  }
  return shape;
}

Tensor::Tensor(const NDArray& array)
    : Tensor(hasElements(array) ? kAddressSpace : kNoBuffer, reinterpret_cast<intptr_t>(ArrayInternals::firstOf(array)),
             array.device(), array.shape()) {}

std::byte* addressOf(const Tensor& tensor) {
  if (tensor.buffer != kAddressSpace && !tensor.isEmpty()) refuse("the data of ", tensor.shape, " is a null pointer");
  return reinterpret_cast<std::byte*>(tensor.offset);  // NOLINT(performance-no-int-to-ptr)
}

NDArray arrayOf(const Tensor& tensor) {
  return tensor.buffer == kNoBuffer ? NDArray::withoutData(tensor.shape)
                                    : NDArray(addressOf(tensor), tensor.shape, tensor.device);
}

void readOnHost(const Tensor& tensor, void* elements) {
  const Long bytes = tensor.length() * sizeOf(tensor.dataType());
  if (!tensor.device.isHost()) return deviceMemory().copy(tensor.device, addressOf(tensor), elements, bytes);
  std::memcpy(elements, addressOf(tensor), bytes);
}

void requireDistinctElements(ListView<const Tensor*> outputs) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i] == nullptr) continue;
    if (overlapsItself(outputs[i]->shape))
      refuse("output ", i, " overlaps itself: its strides are ", outputs[i]->strides());
    for (size_t j = 0; j < i; ++j) {
      if (outputs[j] != nullptr && shareBuffer(*outputs[i], *outputs[j]) &&
          overlap(memoryOf(*outputs[i]), memoryOf(*outputs[j])))
        refuse("outputs ", j, " and ", i, " overlap");
    }
  }
}

}  // namespace sd
