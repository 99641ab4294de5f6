#include "cuda/elementwise/Geometry.h"

#include <algorithm>
#include <bit>

#include "cuda/kernels/Pack.h"
#include "libnd4j/Memory.h"
#include "libnd4j/Refuse.h"

namespace sd::cuda {
namespace {

/// A thread takes several steps only while this many blocks remain: enough to fill the largest GPUs for a sum, and
/// otherwise so many that the last to end matter little.
constexpr Long kSummingBlocks = 1024;
constexpr Long kPlainBlocks = 2048;
constexpr Long kFewestSummingSteps = 4;
/// A thread adds its terms one after another. More would let the rounding errors of float64 terms grow.
constexpr Long kMostFloat64Steps = 16;
constexpr Long kMostSummingSteps = 64;
/// The lanes of a block whose rows lie apart: 256 bytes of each row for a sum, and a square for a transposition.
constexpr Long kColumnLanes = 16;
constexpr Long kCrossingLanes = 8;
/// The lanes that share a short row, whose loads then fill whole sectors.
constexpr Long kFewestRowLanes = 4;

/// The most lanes, from a warp up, that a row of groups fills to within a sixteenth; or 0.
Long lanesFilledBy(Long groups) {
  for (Long lanes = kGeneralThreads; lanes >= kWarpThreads; lanes /= 2) {
    if (16 * (roundUp(groups, lanes) - groups) <= groups) return lanes;
  }
  return 0;
}

class Geometry {
 public:
  Geometry(const LoopNest& nest, GeneralLaunch& launch) : nest_(nest), launch_(launch) {
    for (const LoopOperand& output : nest.outputs()) {
      if (!output.summed) continue;
      summed_ = &output;
      if (output.loopType == DataType::DOUBLE) mostSummingSteps_ = kMostFloat64Steps;
    }
    if (summed_ != nullptr) launch.summing = summed_->strides[0] == 0 ? Summing::OverInner : Summing::OverOuter;
  }

  Long layOut(int mostBatch) {
    // A transposed operand wants square blocks. Otherwise rows that fill their lanes spare the division.
    const int crossing = nest_.transposedAxis();
    const Long rowLanes =
        nest_.rank == 1 || nest_.extents[0] % kGroupLength != 0 ? 0 : lanesFilledBy(nest_.extents[0] / kGroupLength);
    foldAxes(crossing != 0 ? crossing : rowLanes != 0 ? 1 : nest_.rank);
    for (const LoopOperand& operand : nest_.operands()) chooseAccess(operand);
    summed_ != nullptr ? shapeSummingBlocks()
                       : shapePlainBlocks(crossing != 0 ? kCrossingLanes : std::max(rowLanes, Long{1}), mostBatch);
    launch_.batch = std::min(launch_.steps, mostBatch);
    return countBlocks();
  }

 private:
  /// Where an index passes on from one axis to the next.
  struct Carry {
    int below;
    int axis;
    Long period;
  };

  Long groups() const { return divideUp(launch_.innerLength, kGroupLength); }

  /// `inner` starts with axis 0, along which memory is densest. Without a sum, `outer` starts at `firstOuterAxis`.
  void foldAxes(int firstOuterAxis) {
    const auto isOuter = [&](int axis) {
      return summed_ == nullptr ? axis >= firstOuterAxis : (summed_->strides[axis] == 0) != (summed_->strides[0] == 0);
    };
    for (const bool onOuter : {false, true}) {
      Long length = 1;
      int below = -1;
      for (int axis = 0; axis < nest_.rank; ++axis) {
        if (isOuter(axis) != onOuter) continue;
        if (below >= 0) {
          launch_.periods[carryCount_] = Divisor(length);
          carries_[carryCount_++] = {below, axis, length};
        } else if (onOuter) {
          outerAxis_ = axis;
        }
        length *= nest_.extents[axis];
        below = axis;
      }
      (onOuter ? launch_.outerLength : launch_.innerLength) = length;
      if (!onOuter) launch_.innerCarries = carryCount_;
    }
    launch_.isWide = std::max(launch_.innerLength, launch_.outerLength) > std::numeric_limits<int>::max();
  }

  void chooseAccess(const LoopOperand& given) {
    GeneralOperand& operand = launch_.operands[given.slot];
    operand.innerStride = given.strides[0];
    operand.outerStride = outerAxis_ < 0 ? 0 : given.strides[outerAxis_];
    operand.firstJump = static_cast<uint8_t>(jumpCount_);
    Long groupStarts = given.start | operand.outerStride;
    bool crossesAxes = false;
    for (int i = 0; i < carryCount_; ++i) {
      const auto [below, axis, period] = carries_[i];
      const Long jump = launch_.jumps[jumpCount_ + i] =
          given.strides[axis] - given.strides[below] * nest_.extents[below];
      if (jump == 0) continue;
      operand.jumpCount = static_cast<uint8_t>(i + 1);
      groupStarts |= jump;
      crossesAxes = crossesAxes || (i < launch_.innerCarries && period % kGroupLength != 0);
    }
    jumpCount_ += operand.jumpCount;

    const int size = sizeOf(given.type);
    operand.size = static_cast<uint8_t>(size);
    operand.isAligned = given.isAligned();
    const bool isPacked =
        operand.innerStride == size && (groupStarts & (std::min(size * kGroupLength, kWidestAccess) - 1)) == 0;
    operand.access = crossesAxes                                     ? Access::Scattered
                     : isPacked                                      ? Access::Packed
                     : operand.innerStride == 0 && operand.isAligned ? Access::Repeated
                                                                     : Access::Strided;
  }

  void setBlock(Long lanes, bool stepsAlongInner, Long mostSteps) {
    launch_.laneBits = std::countr_zero(static_cast<uint64_t>(lanes));
    launch_.stepsAlongInner = stepsAlongInner;
    const Long allSteps = stepsAlongInner ? divideUp(groups(), lanes) : divideUp(launch_.outerLength, launch_.rows());
    launch_.steps = static_cast<int>(divideUp(allSteps, divideUp(allSteps, mostSteps)));
  }

  /// `wanted` lanes, or more if there are too few rows to fill a block.
  Long lanesBeside(Long rows, Long wanted) const {
    return kGeneralThreads /
           std::min(kGeneralThreads / std::min(powerOfTwoFrom(groups()), wanted), powerOfTwoFrom(rows));
  }

  Long stepsLeaving(Long blocks) const { return groups() * launch_.outerLength / (kGeneralThreads * blocks); }

  void shapePlainBlocks(Long wantedLanes, Long mostBatch) {
    const Long lanes = lanesBeside(launch_.outerLength, wantedLanes == 1 ? kGeneralThreads : wantedLanes);
    const Long steps = std::clamp(stepsLeaving(kPlainBlocks), Long{1}, mostBatch);
    setBlock(lanes, groups() >= lanes * steps, steps);
  }

  void shapeSummingBlocks() {
    const Long steps = std::clamp(stepsLeaving(kSummingBlocks), kFewestSummingSteps, mostSummingSteps_);
    if (launch_.summing == Summing::OverOuter) {
      // With few steps, a block takes more rows in place of columns, so that a sum has fewer parts.
      const Long wanted = steps < 2 * kFewestSummingSteps ? kColumnLanes / 2 : kColumnLanes;
      return setBlock(lanesBeside(divideUp(launch_.outerLength, steps), wanted), false, steps);
    }
    // Lanes that take a whole batch of groups are enough.
    const Long lanes =
        std::max(divideUp(groups(), std::min(steps, kMostFloat64Steps)), std::min(groups(), kFewestRowLanes));
    setBlock(std::min<Long>(powerOfTwoFrom(lanes), kGeneralThreads), true, steps);
  }

  Long countBlocks() {
    const bool alongInner = launch_.stepsAlongInner;
    const Long innerBlocks = divideUp(groups(), launch_.lanes() * (alongInner ? launch_.steps : 1));
    const Long outerBlocks = divideUp(launch_.outerLength, launch_.rows() * (alongInner ? 1 : launch_.steps));
    if (innerBlocks > kMostBlocks / outerBlocks)
      refuse("a call on a GPU takes at most 2^31 blocks of threads, and ", nest_.length, " elements need more");
    launch_.innerBlocks = static_cast<uint32_t>(innerBlocks);
    launch_.byInnerBlocks = Divisor(innerBlocks);
    launch_.parts = static_cast<uint32_t>(summed_ == nullptr ? 1 : alongInner ? innerBlocks : outerBlocks);
    for (Long parts = launch_.parts; parts > 1; launch_.countersPerTile += parts) {
      launch_.partsPerTile += parts;
      parts = divideUp(parts, launch_.adders() * kPartsPerThread);
    }
    return innerBlocks * outerBlocks;
  }

  const LoopNest& nest_;
  GeneralLaunch& launch_;
  /// Any of the summed outputs.
  const LoopOperand* summed_ = nullptr;
  Long mostSummingSteps_ = kMostSummingSteps;
  int outerAxis_ = -1;
  std::array<Carry, kMaxRank - 1> carries_{};
  int carryCount_ = 0;
  int jumpCount_ = 0;
};

}  // namespace

Long layOut(const LoopNest& nest, int mostBatch, GeneralLaunch& launch) {
  return Geometry(nest, launch).layOut(mostBatch);
}

}  // namespace sd::cuda
