#include "cuda/Geometry.h"

#include <algorithm>
#include <bit>

#include "libnd4j/Memory.h"

namespace sd::cuda {
namespace {

/// The most that one launch can have of either index, and of blocks.
constexpr Long kLongestLaunch = (Long{1} << 31) - 1;
/// A sum gives up steps, down to the fewest, to have this many blocks, which fill the largest GPUs.
constexpr Long kEnoughBlocks = 512;
constexpr Long kFewestSteps = 4;
/// A thread adds its terms one after another, so more would let the rounding errors grow.
constexpr Long kMostSteps = 16;
/// Without a sum, a thread takes several steps only while this many blocks remain, so that the last to end matter
/// little.
constexpr Long kPlainBlocks = 2048;
/// The lanes of a block whose rows lie apart: 256 bytes of each row for a sum, and a square for a transposition.
constexpr Long kSummingLanes = 16;
constexpr Long kCrossingLanes = 8;

int exponentOf(Long powerOfTwo) { return std::countr_zero(static_cast<uint64_t>(powerOfTwo)); }

/// The most lanes, from a warp up, that a row of groups fills to within a sixteenth; or 0.
Long lanesFilledBy(Long groups) {
  for (Long lanes = kBlockThreads; lanes >= kWarpThreads; lanes /= 2) {
    if (16 * (roundUp(groups, lanes) - groups) <= groups) return lanes;
  }
  return 0;
}

}  // namespace

// NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every array's type has a size
Geometry::Geometry(const Job& job, const LoopNest& nest) : groupLength_(kGroupBytes / sizeOf(job.computeType)) {
  launch_.divisor = job.divisor;
  launch_.attributes = job.attributes;
  for (const LoopOperand& operand : nest.operands()) {
    launch_.operands[operand.slot].offset = operand.start;
    launch_.operands[operand.slot].type = operand.type;
    if (!operand.summed) continue;
    launch_.summing = operand.strides[0] == 0 ? Summing::OverInner : Summing::OverOuter;
    launch_.summedOperand = operand.slot;
  }
  // A transposed operand wants square blocks. Otherwise rows that fill their lanes spare the division.
  const int crossing = nest.transposedAxis();
  const Long rowLanes =
      nest.rank == 1 || nest.extents[0] % groupLength_ != 0 ? 0 : lanesFilledBy(nest.extents[0] / groupLength_);
  foldAxes(nest, crossing != 0 ? crossing : rowLanes != 0 ? 1 : nest.rank);
  const bool sums = launch_.summing != Summing::None;
  chooseBlocks(sums ? kSummingLanes : crossing != 0 ? kCrossingLanes : std::max(rowLanes, Long{1}), crossing != 0);
  for (const LoopOperand& operand : nest.operands()) {
    chooseAccess(operand.slot, operand.loopType);
    if (operand.summed) launch_.operands[operand.slot].access = Access::Summed;
  }
}

/// `inner` starts with axis 0, along which memory is densest. Without a sum, `outer` starts at `firstOuterAxis`.
void Geometry::foldAxes(const LoopNest& nest, int firstOuterAxis) {
  const auto outputs = nest.outputs();
  const auto summed = std::find_if(outputs.begin(), outputs.end(), [](const auto& output) { return output.summed; });
  const auto isOuter = [&](int axis) {
    if (summed != outputs.end()) return (summed->strides[axis] == 0) != (summed->strides[0] == 0);
    return axis >= firstOuterAxis;
  };
  for (const bool onOuter : {false, true}) {
    Long length = 1;
    int below = -1;
    for (int axis = 0; axis < nest.rank; ++axis) {
      if (isOuter(axis) != onOuter) continue;
      for (const LoopOperand& operand : nest.operands()) {
        const int index = operand.slot;
        LaunchOperand& target = launch_.operands[index];
        if (below < 0) {
          (onOuter ? target.outerStride : target.innerStride) = operand.strides[axis];
          continue;
        }
        const Long jump = operand.strides[axis] - operand.strides[below] * nest.extents[below];
        launch_.carries[carryCount_].jumps[index] = jump;
        if (jump != 0) target.carryCount = carryCount_ + 1;
      }
      if (below >= 0) {
        launch_.carries[carryCount_].period = Divisor(length);
        launch_.carries[carryCount_].onOuter = onOuter;
        periods_[carryCount_++] = length;
      }
      length *= nest.extents[axis];
      below = axis;
    }
    (onOuter ? outerLength_ : innerLength_) = length;
  }
}

/// Unless it sums over `inner`, a block has `wantedLanes`, or more if there are too few rows to fill it.
void Geometry::chooseBlocks(Long wantedLanes, bool crosses) {
  const Long groups = divideUp(innerLength_, groupLength_);
  const Long mostSteps = std::clamp(groups * outerLength_ / (kBlockThreads * kEnoughBlocks), kFewestSteps, kMostSteps);

  const bool sums = launch_.summing != Summing::None;
  Long lanes = kBlockThreads;
  if (launch_.summing == Summing::OverInner) {
    if (groups <= kWarpThreads * mostSteps) lanes = std::min<Long>(powerOfTwoFrom(groups), kWarpThreads);
  } else {
    const Long wanted = std::min(powerOfTwoFrom(groups), wantedLanes);
    lanes /= std::min(kBlockThreads / wanted, powerOfTwoFrom(divideUp(outerLength_, sums ? mostSteps : 1)));
  }
  const Long rows = kBlockThreads / lanes;
  Long innerSpan = lanes;
  Long outerSpan = rows;

  const Long plainSteps =
      crosses ? 1 : std::clamp(groups * outerLength_ / (kBlockThreads * kPlainBlocks), Long{1}, Long{kPrefetchedSteps});
  const bool overInner = sums ? launch_.summing == Summing::OverInner : groups >= lanes * plainSteps;
  const Long threads = overInner ? lanes : rows;
  const Long allSteps = divideUp(overInner ? groups : outerLength_, threads);
  const Long steps = divideUp(allSteps, divideUp(allSteps, sums ? mostSteps : plainSteps));
  (overInner ? innerSpan : outerSpan) *= steps;
  (overInner ? launch_.innerStep : launch_.outerStep) = static_cast<uint32_t>(overInner ? lanes * groupLength_ : rows);
  launch_.steps = static_cast<int>(steps);
  if (sums) {
    const Long segment = threads == kBlockThreads ? threads : std::min<Long>(threads, kWarpThreads);
    launch_.segmentBits = exponentOf(segment);
    partsPerBlock_ = threads / segment;
    parts_ = divideUp(allSteps, steps) * partsPerBlock_;
  }

  launch_.laneBits = exponentOf(lanes);
  launch_.rowBits = exponentOf(rows);
  launch_.innerSpan = static_cast<uint32_t>(innerSpan);
  launch_.outerSpan = static_cast<uint32_t>(outerSpan);
  const Long blocks = divideUp(groups, innerSpan) * divideUp(outerLength_, outerSpan);
  launch_.wide = std::max({innerLength_, outerLength_, blocks}) > kLongestLaunch;
}

std::vector<Launch> Geometry::launches() const {
  const Long innerBlock = launch_.innerSpan * groupLength_;
  const Long outerBlock = launch_.outerSpan;
  const Long innerPiece = launch_.wide ? kLongestLaunch / innerBlock * innerBlock : innerLength_;
  const Long mostInnerBlocks = divideUp(std::min(innerPiece, innerLength_), innerBlock);
  const Long outerPiece =
      launch_.wide ? kLongestLaunch / std::max(outerBlock, mostInnerBlocks) * outerBlock : outerLength_;
  std::vector<Launch> pieces;
  for (Long outer = 0; outer < outerLength_; outer += outerPiece) {
    for (Long inner = 0; inner < innerLength_; inner += innerPiece) {
      Launch& piece = pieces.emplace_back(launch_);
      piece.innerOrigin = inner;
      piece.outerOrigin = outer;
      piece.innerLength = static_cast<uint32_t>(std::min(innerPiece, innerLength_ - inner));
      piece.outerLength = static_cast<uint32_t>(std::min(outerPiece, outerLength_ - outer));
      piece.innerBlocks = static_cast<uint32_t>(divideUp(piece.innerLength, innerBlock));
      piece.innerBlocksDivisor = Divisor(piece.innerBlocks);
      piece.blocks = static_cast<uint32_t>(piece.innerBlocks * divideUp(piece.outerLength, outerBlock));
      for (LaunchOperand& operand : piece.operands)
        operand.offset += inner * operand.innerStride + outer * operand.outerStride;
      const Long blocksBefore = piece.summing == Summing::OverInner ? inner / innerBlock : outer / outerBlock;
      piece.operands[piece.summedOperand].offset += blocksBefore * partsPerBlock_ * piece.partStride;
    }
  }
  return pieces;
}

/// Whether the operand never jumps between the elements of a group.
bool Geometry::staysWithinGroups(int index) const {
  for (int i = 0; i < carryCount_; ++i) {
    const Carry& carry = launch_.carries[i];
    if (carry.jumps[index] != 0 && !carry.onOuter && periods_[i] % groupLength_ != 0) return false;
  }
  return true;
}

void Geometry::chooseAccess(int index, DataType registerType) {
  LaunchOperand& operand = launch_.operands[index];
  const Long size = sizeOf(operand.type);
  auto groupStarts = operand.offset | operand.outerStride;
  for (int i = 0; i < carryCount_; ++i) groupStarts |= launch_.carries[i].jumps[index];
  operand.aligned = groupStarts % size == 0;

  const bool isPlain = operand.type == registerType && operand.aligned;
  operand.access = operand.tailAccess = isPlain && !launch_.wide ? Access::Spread : Access::Converted;
  if (!staysWithinGroups(index)) return;
  if (operand.innerStride == 0 && isPlain) operand.access = operand.tailAccess = Access::Repeated;
  if (operand.innerStride != size) return;
  const bool moves = launch_.innerStep != 0 || operand.outerStride != 0;
  operand.prefetched = operand.carryCount == 0 && launch_.steps > 1 && moves;
  if (groupStarts % (groupLength_ * size) != 0) return;
  if (isPlain) operand.access = operand.carryCount == 0 ? Access::Linear : Access::Packed;
  if (registerType == DataType::FLOAT32 && operand.type == DataType::HALF) operand.access = Access::PackedHalf;
  if (registerType == DataType::FLOAT32 && operand.type == DataType::BFLOAT16) operand.access = Access::PackedBfloat16;
}

void Geometry::makeConstant(int input) {
  LaunchOperand& operand = launch_.operands[input];
  operand.access = operand.tailAccess = Access::Constant;
  operand.prefetched = false;
}

void Geometry::redirectSums(Long offset, DataType sumType) {
  const bool overInner = launch_.summing == Summing::OverInner;
  const Long size = sizeOf(sumType);
  launch_.operands[launch_.summedOperand] = {.data = nullptr,
                                             .offset = offset,
                                             .innerStride = overInner ? 0 : size,
                                             .outerStride = overInner ? parts_ * size : 0,
                                             .access = Access::Summed,
                                             .tailAccess = Access::Summed,
                                             .carryCount = 0,
                                             .type = sumType,
                                             .aligned = true,
                                             .prefetched = false,
                                             .constant = 0};
  launch_.divisor = 1;
  launch_.partStride = overInner ? size : innerLength_ * size;
}

}  // namespace sd::cuda
