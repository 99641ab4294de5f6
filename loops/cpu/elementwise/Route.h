// The way that one operand's tiles take between its array and the inner loop.
#pragma once

#include <array>
#include <cstddef>

#include "loops/cpu/elementwise/Converters.h"
#include "loops/cpu/elementwise/Schedule.h"
#include "loops/cpu/elementwise/TileCopy.h"

namespace sd::cpu {

/// Two work buffers that each hold a tile of any type.
using Spares = std::array<std::byte*, 2>;

class Route {
 public:
  void prepare(const LoopOperand& operand, Direction direction, DataType loopType, const LoopNest& nest,
               const Schedule& schedule);

  /// Whether the loop can use the array's memory as it is.
  bool isDirect() const { return dense_ && converterCount_ == 0; }
  bool needsSpares() const { return converterCount_ > (dense_ ? 1 : 0); }

  /// Packs and converts the tile at `first` into a dense block.
  void load(const std::byte* first, const PerAxis& extents, Long length, std::byte* block, const Spares& spares) const;

  /// The reverse. `block` may not be a spare.
  void store(const std::byte* block, const PerAxis& extents, Long length, std::byte* first, const Spares& spares) const;

 private:
  void copyTile(const std::byte* source, std::byte* target, const PerAxis& extents, Long length) const;

  const LoopOperand* operand_;
  Direction direction_;
  int rank_;
  bool dense_;
  int converterCount_;
  std::array<Converter, 2> converters_;
  /// Most tiles are full, and share this copy.
  Long fullLength_;
  TileCopy fullCopy_;
};

}  // namespace sd::cpu
