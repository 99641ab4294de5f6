#include "loops/program/Relocation.h"

#include <algorithm>

namespace sd {

AxisValues axesByStride(const ShapeInfo& shape) {
  std::array<Long, kMaxRank> axes{};
  Long* end = axes.data();
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    if (shape.extents()[axis] != 1) *end++ = axis;
  }
  std::ranges::sort(axes.data(), end, {}, [&](Long axis) { return std::pair(shape.strides()[axis], -axis); });
  return AxisValues({axes.data(), end});
}

std::optional<Relocation> Relocation::of(const Tensor& from, Long bytes, const Tensor& to) {
  if (from.offset != 0 || from.length() * sizeOf(from.dataType()) != bytes) return std::nullopt;
  Relocation relocation(to);
  Long covered = 1;
  for (const Long axis : axesByStride(from.shape)) {
    if (from.strides()[axis] != covered) return std::nullopt;
    const int last = relocation.extents_.size() - 1;
    if (last >= 0 && to.strides()[axis] == relocation.newStrides_[last] * relocation.extents_[last]) {
      relocation.extents_[last] *= from.extents()[axis];
    } else {
      relocation.extents_.push_back(from.extents()[axis]);
      relocation.oldStrides_.push_back(covered);
      relocation.newStrides_.push_back(to.strides()[axis]);
    }
    covered *= from.extents()[axis];
  }
  return relocation;
}

std::optional<Tensor> Relocation::follow(const Tensor& view) const {
  const Long first = view.offset / sizeOf(view.dataType());
  Long offset = 0;
  // The range of each digit over the view's elements.
  AxisValues lowest;
  for (int digit = 0; digit < extents_.size(); ++digit) {
    lowest.push_back(first / oldStrides_[digit] % extents_[digit]);
    offset += lowest[digit] * newStrides_[digit];
  }
  AxisValues highest = lowest;

  AxisValues strides(view.strides());
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.extent(axis) == 1 || strides[axis] == 0) continue;
    int digit = extents_.size() - 1;
    while (oldStrides_[digit] > std::abs(strides[axis])) --digit;
    if (strides[axis] % oldStrides_[digit] != 0) return std::nullopt;
    const Long step = strides[axis] / oldStrides_[digit];
    (step < 0 ? lowest : highest)[digit] += step * (view.extent(axis) - 1);
    if (lowest[digit] < 0 || highest[digit] >= extents_[digit]) return std::nullopt;
    strides[axis] = step * newStrides_[digit];
  }
  return to_.view({offset, ShapeInfo(view.dataType(), view.extents(), strides)});
}

}  // namespace sd
