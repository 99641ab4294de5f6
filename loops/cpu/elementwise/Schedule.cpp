#include "loops/cpu/elementwise/Schedule.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>

#include "libnd4j/Memory.h"
#include "loops/cpu/elementwise/Sums.h"

namespace sd::cpu {
namespace {

/// Small enough that the buffers of six operands share the first-level cache.
constexpr Long kTileBytes = 4096;
/// Math of this cost hides the second-level cache, and gains more from a tile that has room for whole vectors.
constexpr Long kCostly = 8;
/// Tiles that need no buffer only bound the bookkeeping.
constexpr Long kUnbufferedTileBytes = 65536;
/// A transposed tile fits the second-level cache, for long runs in memory along both of its axes. With a power of two
/// for its rows' length, their columns would all fall into a few sets of the cache.
constexpr Long kTransposedRowBytes = 1920;
constexpr Long kTransposedRunBytes = 256;
/// Shorter rows cost more in calls and tails than their copy does.
constexpr Long kShortestRowBytes = 512;
constexpr Long kShortestUnpackedRowBytes = 64;
/// A multiple of every inner loop's step, so that full tiles have no tail.
constexpr Long kVectorStep = 32;

constexpr Long kChunkWork = kWorkPerThread / 4;
/// Enough chunks to balance a large machine, and few enough that their partial sums are cheap.
constexpr Long kEnoughChunks = 256;
/// With this many, more are not worth cutting runs along axis 0 so short that the hardware cannot prefetch them.
constexpr Long kFairChunks = 32;
constexpr Long kLongRun = 16384;
constexpr Long kPartialSumBytes = Long{2} << 20;
constexpr Long kFewestTermsPerPartialSum = 32;
constexpr Long kLongestAccumulator = 16384;

/// As much of an axis as fits in `room`, or up to half as much again if that is all of it or makes whole vectors.
/// `inner` elements lie below it.
Long fit(Long extent, Long room, Long inner) {
  if (extent <= room + room / 2) return extent;
  const auto nearRoom = static_cast<Long>(std::bit_floor(static_cast<uint64_t>(std::max(Long{1}, room + room / 2))));
  const Long step = std::min(kVectorStep / std::gcd(kVectorStep, inner), nearRoom);
  return std::max(step, room / step * step);
}

bool needsNoCast(const LoopOperand& operand) {
  return operand.type == operand.loopType && operand.via == operand.loopType && !operand.summed && operand.isAligned();
}

}  // namespace

bool isDirect(const LoopOperand& operand) {
  return operand.uniform || (needsNoCast(operand) && operand.strides[0] == sizeOf(operand.type));
}

Schedule::Schedule(const LoopNest& nest, Long cost, int elementSize, bool hasUnpackedLoop) : nest_(nest) {
  std::fill_n(tile.begin(), nest_.rank, 1);
  unpacked = hasUnpackedLoop && suitsUnpackedLoop(elementSize);
  if (unpacked) {
    chooseUnpackedTile(elementSize);
  } else {
    chooseTile(cost, elementSize);
  }
  for (int axis = 0; axis < nest.rank; ++axis) {
    tileLength *= tile[axis];
    tiles_[axis] = tile[axis] == nest.extents[axis] ? 1 : divideUp(nest.extents[axis], tile[axis]);
    chunkTiles[axis] = tiles_[axis];
    chunks[axis] = 1;
  }
  if (!unpacked) chooseRows(elementSize);
  chooseChunks(cost);
}

bool Schedule::suitsUnpackedLoop(int elementSize) const {
  const Long rowBytes = nest_.extents[0] * elementSize;
  const Long planeBytes = rowBytes * (nest_.rank > 1 ? nest_.extents[1] : 1);
  const auto operands = nest_.operands();
  return rowBytes >= kShortestUnpackedRowBytes && planeBytes >= std::min(kTileBytes, nest_.length * elementSize) &&
         std::all_of(operands.begin(), operands.end(), [](const LoopOperand& operand) {
           return needsNoCast(operand) && (operand.strides[0] == 0 || operand.strides[0] == sizeOf(operand.type));
         });
}

void Schedule::chooseUnpackedTile(int elementSize) {
  const Long room = kUnbufferedTileBytes / elementSize;
  tile[0] = fit(nest_.extents[0], room, 1);
  if (nest_.rank > 1) tile[1] = fit(nest_.extents[1], room / tile[0], kVectorStep);
  if (nest_.rank > 1 && tile[1] > 1) rowAxis = 1;
}

void Schedule::chooseTile(Long cost, int elementSize) {
  const Long size = std::max(4, elementSize);
  const auto outputs = nest_.outputs();
  const bool unbuffered =
      nest_.extents[0] * size >= kTileBytes && std::all_of(nest_.operands().begin(), nest_.operands().end(), isDirect);
  const bool summing = std::any_of(outputs.begin(), outputs.end(), [](const auto& out) { return out.summed; });

  // A short array of a costly op gets short tiles, so that it still makes several chunks.
  const Long byWork = powerOfTwoFrom(kChunkWork / cost);
  const auto byLength = static_cast<Long>(std::bit_floor(static_cast<uint64_t>(nest_.length / kEnoughChunks)));
  const Long bytes = unbuffered && !summing ? kUnbufferedTileBytes : cost >= kCostly ? 2 * kTileBytes : kTileBytes;
  Long room = std::min(bytes / size, std::max({byWork, byLength, 4 * kVectorStep}));
  if (unbuffered && !summing) {
    tile[0] = fit(nest_.extents[0], room, 1);
    return;
  }
  const int crossing = nest_.transposedAxis();
  if (crossing != 0) {
    tile[crossing] = fit(nest_.extents[crossing], kTransposedRunBytes / size, kVectorStep);
    const Long byCache = std::max(kTransposedRowBytes, 4 * kTileBytes / tile[crossing]) / size;
    const Long byThreads = std::max(4 * byWork, nest_.length / kFairChunks) / tile[crossing];
    room = std::min(byCache, std::max(kVectorStep, byThreads));
  }
  Long inner = 1;
  for (int axis = 0; axis < nest_.rank; ++axis) {
    room *= tile[axis];
    tile[axis] = std::max(tile[axis], fit(nest_.extents[axis], room, inner));
    if (tile[axis] < nest_.extents[axis]) break;
    room /= tile[axis];
    inner *= tile[axis];
  }
}

/// Taking rows spares the copy of an operand that is dense along them, but not from one to the next.
void Schedule::chooseRows(int elementSize) {
  const auto isStacked = [](Long extent) { return extent > 1; };
  const Long* end = tile.data() + nest_.rank;
  const Long* stacked = std::find_if(tile.cbegin() + 1, end, isStacked);
  if (tile[0] * elementSize < kShortestRowBytes || stacked == end || std::any_of(stacked + 1, end, isStacked)) return;
  const auto axis = static_cast<int>(stacked - tile.data());
  const auto isSpared = [&](const LoopOperand& operand) {
    return isDirect(operand) && operand.strides[axis] != 0 && !isDense(operand);
  };
  if (std::any_of(nest_.operands().begin(), nest_.operands().end(), isSpared)) rowAxis = axis;
}

/// Halves the chunk along the slowest axes first, which keeps its memory in long runs.
void Schedule::chooseChunks(Long cost) {
  const Long target = std::max(kChunkWork / cost, nest_.length / kEnoughChunks);
  for (int axis = nest_.rank - 1; axis >= 0; --axis) {
    const auto isTooLarge = [&] {
      const bool keepsRun = axis == 0 && chunkCount >= kFairChunks && chunkTiles[0] * tile[0] <= kLongRun;
      return (nest_.length / chunkCount > target && !keepsRun) || hasLargeAccumulator(axis);
    };
    while (chunkTiles[axis] > 1 && isTooLarge()) {
      const Long before = chunkTiles[axis];
      setChunkTiles(axis, divideUp(before, 2));
      if (!sumsAreAffordable(axis)) {
        setChunkTiles(axis, before);
        break;
      }
    }
  }
}

void Schedule::setChunkTiles(int axis, Long count) {
  chunkCount /= chunks[axis];
  chunkTiles[axis] = count;
  chunks[axis] = divideUp(tiles_[axis], count);
  chunkCount *= chunks[axis];
}

bool Schedule::sumsAreAffordable(int halvedAxis) const {
  return std::all_of(nest_.outputs().begin(), nest_.outputs().end(), [&](const LoopOperand& output) {
    if (output.strides[halvedAxis] != 0) return true;
    const Long partialSums = sumLayout(output).length * chunkCount;
    return partialSums <= kPartialSumBytes / kSumSize && partialSums * kFewestTermsPerPartialSum <= nest_.length;
  });
}

bool Schedule::hasLargeAccumulator(int axis) const {
  return std::any_of(nest_.outputs().begin(), nest_.outputs().end(), [&](const LoopOperand& output) {
    return output.summed && output.strides[axis] != 0 && sumLayout(output).length > kLongestAccumulator;
  });
}

Chunk Schedule::chunk(Long index) const {
  Chunk box;
  for (int axis = 0; axis < nest_.rank; ++axis) {
    box.first[axis] = index % chunks[axis] * chunkTiles[axis];
    box.count[axis] = std::min(chunkTiles[axis], tiles_[axis] - box.first[axis]);
    index /= chunks[axis];
  }
  return box;
}

SumLayout Schedule::sumLayout(const LoopOperand& output) const {
  SumLayout layout{1, 1, 1};
  for (int axis = 0; axis < nest_.rank; ++axis) {
    if (output.strides[axis] == 0) {
      layout.parts *= chunks[axis];
    } else {
      layout.slotLength *= tile[axis];
      layout.length *= tile[axis] * chunkTiles[axis];
    }
  }
  return layout;
}

Long Schedule::accumulatorIndex(const LoopOperand& output, Long chunkIndex) const {
  Long part = 0;
  Long parts = 1;
  Long group = 0;
  Long groups = 1;
  for (int axis = 0; axis < nest_.rank; ++axis) {
    const bool reduced = output.strides[axis] == 0;
    (reduced ? part : group) += chunkIndex % chunks[axis] * (reduced ? parts : groups);
    (reduced ? parts : groups) *= chunks[axis];
    chunkIndex /= chunks[axis];
  }
  return group * parts + part;
}

Long Schedule::leadingChunk(const LoopOperand& output, Long group) const {
  Long index = 0;
  Long stride = 1;
  for (int axis = 0; axis < nest_.rank; ++axis) {
    if (output.strides[axis] != 0) {
      index += group % chunks[axis] * stride;
      group /= chunks[axis];
    }
    stride *= chunks[axis];
  }
  return index;
}

bool Schedule::startsOnMultiples(const LoopOperand& operand, Long bytes) const {
  auto offsets = operand.start;
  for (int axis = 0; axis < nest_.rank; ++axis) {
    if (tiles_[axis] > 1) offsets |= tile[axis] * operand.strides[axis];
  }
  if (rowAxis != 0) offsets |= operand.strides[rowAxis];
  return offsets % bytes == 0;
}

bool Schedule::isDense(const LoopOperand& operand) const {
  Long expected = sizeOf(operand.type);
  bool cut = false;
  for (int axis = 0; axis < nest_.rank; ++axis) {
    if (tile[axis] == 1 || (operand.summed && operand.strides[axis] == 0)) continue;
    if (cut || operand.strides[axis] != expected) return false;
    expected *= tile[axis];
    cut = tiles_[axis] > 1;
  }
  return operand.isAligned();
}

}  // namespace sd::cpu
