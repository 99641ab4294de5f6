#include "loops/cpu/elementwise/Route.h"

#include <cstring>

namespace sd::cpu {

void Route::prepare(const LoopOperand& operand, Direction direction, DataType loopType, const LoopNest& nest,
                    const Schedule& schedule) {
  operand_ = &operand;
  direction_ = direction;
  rank_ = nest.rank;
  dense_ = schedule.isDense(operand);
  if (!dense_) {
    PerAxis full;
    fullLength_ = 1;
    for (int axis = 0; axis < rank_; ++axis) {
      full[axis] = operand.summed && operand.strides[axis] == 0 ? 1 : schedule.tile[axis];
      fullLength_ *= full[axis];
    }
    fullCopy_.prepare(operand, direction, full, rank_);
  }
  converterCount_ = 0;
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
    copyTile(first, packed, extents, length);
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
    copyTile(block, first, extents, length);
  } else if (block != first) {
    std::memcpy(first, block, length * sizeOf(operand_->type));
  }
}

void Route::copyTile(const std::byte* source, std::byte* target, const PerAxis& extents, Long length) const {
  if (length == fullLength_) return fullCopy_.run(source, target);
  TileCopy shortCopy;
  shortCopy.prepare(*operand_, direction_, extents, rank_);
  shortCopy.run(source, target);
}

}  // namespace sd::cpu
