// What kernels are chosen and prepared for: an array's shape, and where its elements will lie.
#pragma once

#include "libnd4j/Overlap.h"
#include "libnd4j/PackedShape.h"
#include "libnd4j/Views.h"
#include "sd/Device.h"

namespace sd {

/// In place of a buffer's number, for a tensor that is only a shape.
inline constexpr int kNoBuffer = -1;
/// The one buffer of an eager call. An offset into it is an address.
inline constexpr int kAddressSpace = -2;
/// Every buffer starts on a multiple of this many bytes, so a tensor's offset tells its alignment.
inline constexpr Long kBufferAlignment = 16;

/// A strided part of a buffer. A tensor has no pointer, since a graph's buffers get their memory only when it runs.
struct Tensor {
  Tensor(int number, Long start, Device where, const ShapeInfo& layout)
      : buffer(number), offset(start), device(where), shape(layout) {}
  /// An array's tensor in an eager call. The array must outlive it.
  explicit Tensor(const NDArray& array);

  int buffer;
  /// Of the element at index 0, in bytes.
  Long offset;
  Device device;
  ShapeInfo shape;

  /// In place of an output that is not wanted.
  static Tensor absent() { return {kNoBuffer, 0, Device::host(), ShapeInfo(DataType::BOOL, {})}; }

  DataType dataType() const { return shape.dataType(); }
  int rank() const { return shape.rank(); }
  Long length() const { return shape.length(); }
  bool isEmpty() const { return length() == 0; }
  ListView<Long> extents() const { return shape.extents(); }
  ListView<Long> strides() const { return shape.strides(); }
  /// A negative axis counts from the end.
  Long extent(int axis) const { return extents()[axis < 0 ? axis + rank() : axis]; }
  bool isAligned() const { return (offset & (sizeOf(dataType()) - 1)) == 0; }

  Tensor view(const View& part) const {
    return {buffer, offset + part.offset * sizeOf(dataType()), device, part.shape};
  }
  /// The axes are a permutation, counted from the start.
  Tensor permuted(ListView<Long> axes) const {
    return std::ranges::is_sorted(axes) ? *this : view(sd::permuted(shape, axes));
  }
  /// The other axes keep their order. A negative axis counts from the end.
  Tensor movedAxis(int from, int to) const;
  Tensor sliced(Long axis, Long first, Long count, Long step = 1) const {
    return view(sd::sliced(shape, axis, first, count, step));
  }
  Tensor broadcastTo(ListView<Long> wanted) const { return view(broadcastView(shape, wanted)); }
  /// With the last two axes swapped.
  Tensor transposedMatrices() const;
  /// Strides must be able to express the new shape. They can if it adds or drops unit axes, or splits axes.
  Tensor reshaped(ListView<Long> wanted) const {
    return extents() == wanted && !isShapeless(shape) ? *this : view(sd::reshaped(shape, wanted).value());
  }
};

/// A Tensor in a fifth of the room, for programs that hold very many.
struct PackedTensor {
  PackedTensor() = default;
  explicit PackedTensor(const Tensor& tensor)
      : buffer(tensor.buffer), offset(tensor.offset), device(tensor.device), shape(tensor.shape) {}

  int buffer = kNoBuffer;
  Long offset = 0;
  Device device = Device::host();
  PackedShape shape = {};

  Tensor unpacked() const { return {buffer, offset, device, shape.unpacked()}; }
  /// Whether both are the same elements in the same order, give or take unit axes in front.
  bool hasElementsOf(const PackedTensor& other) const;
};

/// The shape itself if its elements fill their memory, with the axes in any order; and otherwise its dense form.
ShapeInfo withoutGaps(const ShapeInfo& shape);

// For the tensors of an eager call.

/// Refuses a tensor that is only a shape.
std::byte* addressOf(const Tensor& tensor);
/// The array borrows the tensor's memory.
NDArray arrayOf(const Tensor& tensor);
/// Copies a dense tensor's elements to the host, once the work before it has finished.
void readOnHost(const Tensor& tensor, void* elements);

// As in Overlap.h.

inline StridedMemory memoryOf(const Tensor& tensor) { return {static_cast<uintptr_t>(tensor.offset), tensor.shape}; }
inline bool shareBuffer(const Tensor& a, const Tensor& b) { return a.buffer == b.buffer && a.buffer != kNoBuffer; }
inline bool mayOverlap(const Tensor& a, const Tensor& b) {
  return shareBuffer(a, b) && mayOverlap(memoryOf(a), memoryOf(b));
}
inline bool sameView(const Tensor& a, const Tensor& b) {
  return shareBuffer(a, b) && sameView(memoryOf(a), memoryOf(b));
}

/// Refuses outputs that overlap themselves or each other. Null entries are passed over.
void requireDistinctElements(ListView<const Tensor*> outputs);

}  // namespace sd
