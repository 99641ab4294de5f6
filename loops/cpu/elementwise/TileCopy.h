// The copy between one operand's tile and a dense block, worked out once for a tile's extents.
#pragma once

#include <array>
#include <cstddef>

#include "loops/cpu/elementwise/Planes.h"
#include "loops/cpu/elementwise/Repeats.h"
#include "loops/kernels/LoopNest.h"

namespace sd::cpu {

enum class Direction { In, Out };

class TileCopy {
 public:
  /// Going in, it may write up to kBlockSlack bytes past the block.
  void prepare(const LoopOperand& operand, Direction direction, const PerAxis& extents, int rank);
  void run(const std::byte* source, std::byte* target) const;

 private:
  void gatherAxes(const LoopOperand& operand, const PerAxis& extents, int rank);
  bool prepareRepeats(Long size);
  void choosePlane(Long size);

  /// The tile's axes as this operand sees them: unit ones dropped, and neighbours merged where it allows.
  std::array<CopyAxis, kMaxRank> axes_;
  int count_;
  /// The first axes, which one call of a kernel covers: a plane, or else repeated cells.
  int covered_;
  PlaneCopier copyPlane_;
  Repeater repeat_;
  RepeatPattern pattern_;
};

}  // namespace sd::cpu
