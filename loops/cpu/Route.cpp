#include "loops/cpu/Route.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace sd::cpu {

Route::Route(const PlanOperand& operand, Direction direction, DataType loopType, const Plan& plan,
             const Schedule& schedule)
    : operand_(&operand),
      rank_(plan.rank),
      dense_(schedule.isDense(operand)),
      converterCount_(0),
      copyPlane_(dense_ ? nullptr : planeCopierFor(sizeOf(operand.type))) {
  const DataType from = direction == Direction::In ? operand.type : loopType;
  const DataType to = direction == Direction::In ? loopType : operand.type;
  if (from != operand.via) converters_[converterCount_++] = converterFor(from, operand.via);
  if (operand.via != to) converters_[converterCount_++] = converterFor(operand.via, to);
}

void Route::load(const std::byte* first, const PerAxis& extents, Long length, std::byte* block,
                 const Spares& spares) const {
  const std::byte* source = first;
  if (!dense_) {
    std::byte* packed = converterCount_ == 0 ? block : spares[1];
    copyTile(first, packed, extents, Direction::In);
    source = packed;
  }
  for (int i = 0; i < converterCount_; ++i) {
    std::byte* target = i + 1 == converterCount_ ? block : spares[0];
    converters_[i](source, target, length);
    source = target;
  }
}

void Route::store(const std::byte* block, const PerAxis& extents, Long length, std::byte* first,
                  const Spares& spares) const {
  for (int i = 0; i < converterCount_; ++i) {
    std::byte* target = dense_ && i + 1 == converterCount_ ? first : spares[i];
    converters_[i](block, target, length);
    block = target;
  }
  if (!dense_) {
    copyTile(block, first, extents, Direction::Out);
  } else if (block != first) {
    std::memcpy(first, block, length * sizeOf(operand_->type));
  }
}

void Route::copyTile(const std::byte* source, std::byte* target, const PerAxis& extents, Direction direction) const {
  // The tile's axes as this operand sees them: unit ones dropped, and neighbours merged where it allows.
  const Long size = sizeOf(operand_->type);
  std::array<CopyAxis, kMaxRank> axes;
  axes[0] = {1, size, size};
  axes[1] = {1, 0, 0};
  int count = 0;
  int densest = 0;
  Long blockStride = size;
  for (int axis = 0; axis < rank_; ++axis) {
    const Long stride = operand_->strides[axis];
    if (extents[axis] == 1) continue;
    if (count > 0 && stride == axes[count - 1].sourceStride * axes[count - 1].extent) {
      axes[count - 1].extent *= extents[axis];
    } else {
      if (stride == size) densest = count;
      axes[count++] = {extents[axis], stride, blockStride};
    }
    blockStride *= extents[axis];
  }

  // The plane is axis 0 with the axis that makes it a transposition, or else with the longest other one.
  if (count > 2) {
    auto* longest = std::max_element(axes.data() + 1, axes.data() + count,
                                     [](const CopyAxis& a, const CopyAxis& b) { return a.extent < b.extent; });
    std::swap(axes[1], densest > 0 && axes[densest].extent >= 4 ? axes[densest] : *longest);
  }
  if (direction == Direction::Out) {
    for (int axis = 0; axis < count; ++axis) std::swap(axes[axis].sourceStride, axes[axis].targetStride);
  }

  PerAxis index;
  std::fill_n(index.begin(), count, 0);
  for (;;) {
    copyPlane_(source, target, axes[0], axes[1]);
    int axis = 2;
    for (; axis < count && ++index[axis] == axes[axis].extent; ++axis) {
      index[axis] = 0;
      source -= (axes[axis].extent - 1) * axes[axis].sourceStride;
      target -= (axes[axis].extent - 1) * axes[axis].targetStride;
    }
    if (axis >= count) return;
    source += axes[axis].sourceStride;
    target += axes[axis].targetStride;
  }
}

}  // namespace sd::cpu
