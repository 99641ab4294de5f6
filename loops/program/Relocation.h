#pragma once

#include "loops/kernels/Tensor.h"

namespace sd {

/// Moves a buffer's elements to other places: each element of `from`, which is all of the buffer, to the element with
/// the same index in `to`. It tells where any other view of the buffer then lies.
///
/// An offset into the buffer is a number in mixed radix, with a digit for each run of axes that stays together in both.
/// A view can follow if each of its axes moves only one digit, and no digit carries.
class Relocation {
 public:
  /// Empty unless `from` has each element of a buffer of `bytes` once. `to` has its extents and type.
  static std::optional<Relocation> of(const Tensor& from, Long bytes, const Tensor& to);

  /// Empty if strides cannot express the result.
  std::optional<Tensor> follow(const Tensor& view) const;

 private:
  explicit Relocation(Tensor to) : to_(std::move(to)) {}

  Tensor to_;
  /// For each digit, from the fastest: its extent, and its stride before and after.
  AxisValues extents_;
  AxisValues oldStrides_;
  AxisValues newStrides_;
};

/// The axes of extent above 1, from the fastest in memory to the slowest.
AxisValues axesByStride(const ShapeInfo& shape);

}  // namespace sd
