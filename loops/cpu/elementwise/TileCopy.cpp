#include "loops/cpu/elementwise/TileCopy.h"

#include <algorithm>
#include <span>
#include <utility>

namespace sd::cpu {

void TileCopy::prepare(const LoopOperand& operand, Direction direction, const PerAxis& extents, int rank) {
  const Long size = sizeOf(operand.type);
  gatherAxes(operand, extents, rank);
  repeat_ = nullptr;
  if (direction == Direction::In && prepareRepeats(size)) return;
  choosePlane(size);
  if (direction == Direction::In) return;
  for (CopyAxis& axis : std::span(axes_).first(count_)) std::swap(axis.sourceStride, axis.targetStride);
}

void TileCopy::gatherAxes(const LoopOperand& operand, const PerAxis& extents, int rank) {
  Long blockStride = sizeOf(operand.type);
  axes_[0] = {1, blockStride, blockStride};
  axes_[1] = {1, 0, 0};
  count_ = 0;
  for (int axis = 0; axis < rank; ++axis) {
    const Long stride = operand.strides[axis];
    if (extents[axis] == 1) continue;
    if (count_ > 0 && stride == axes_[count_ - 1].sourceStride * axes_[count_ - 1].extent) {
      axes_[count_ - 1].extent *= extents[axis];
    } else {
      axes_[count_++] = {extents[axis], stride, blockStride};
    }
    blockStride *= extents[axis];
  }
}

/// Looks for a dense run of small cells, each of which is broadcast: one element, or a short row.
bool TileCopy::prepareRepeats(Long size) {
  const int broadcast = axes_[0].sourceStride == size ? 1 : 0;
  if (count_ < broadcast + 2 || axes_[broadcast].sourceStride != 0) return false;
  const Long cellBytes = axes_[broadcast].targetStride;
  const CopyAxis& cells = axes_[broadcast + 1];
  // Long runs of one element are filled as quickly without a pattern, and a few cells do not pay for one.
  if (cells.sourceStride != cellBytes || cells.extent < 8 || (broadcast == 0 && cells.targetStride > 128)) return false;
  if (!pattern_.make(cellBytes, axes_[broadcast].extent)) return false;
  repeat_ = repeater();
  covered_ = broadcast + 2;
  return true;
}

/// The plane is axis 0 with the axis that makes it a transposition, or else with the longest other one.
void TileCopy::choosePlane(Long size) {
  copyPlane_ = planeCopierFor(static_cast<int>(size));
  covered_ = 2;
  if (count_ <= 2) return;
  const auto others = std::span(axes_).subspan(1, count_ - 1);
  auto other = std::find_if(others.begin(), others.end(),
                            [&](const CopyAxis& axis) { return axis.sourceStride == size && axis.extent >= 4; });
  if (other == others.end()) {
    other = std::max_element(others.begin(), others.end(),
                             [](const CopyAxis& a, const CopyAxis& b) { return a.extent < b.extent; });
  }
  std::swap(axes_[1], *other);
}

void TileCopy::run(const std::byte* source, std::byte* target) const {
  PerAxis index;
  for (int axis = covered_; axis < count_; ++axis) index[axis] = 0;
  for (;;) {
    if (repeat_ != nullptr) {
      repeat_(pattern_, source, axes_[covered_ - 1].extent, target);
    } else {
      copyPlane_(source, target, axes_[0], axes_[1]);
    }
    int axis = covered_;
    for (; axis < count_ && ++index[axis] == axes_[axis].extent; ++axis) {
      index[axis] = 0;
      source -= (axes_[axis].extent - 1) * axes_[axis].sourceStride;
      target -= (axes_[axis].extent - 1) * axes_[axis].targetStride;
    }
    if (axis >= count_) return;
    source += axes_[axis].sourceStride;
    target += axes_[axis].targetStride;
  }
}

}  // namespace sd::cpu
