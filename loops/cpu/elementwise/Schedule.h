// Cuts a nest into tiles, which are packed, computed and summed while they are in a core's cache, and groups tiles
// into chunks, which threads take whole. Neither depends on the number of threads, so neither does any sum.
#pragma once

#include <array>
#include <cstdint>

#include "loops/cpu/threads/Team.h"
#include "loops/kernels/LoopNest.h"

namespace sd::cpu {

/// How a summed output is gathered up. A chunk has one accumulator, with a dense slot for each tile of the output.
struct SumLayout {
  /// Sums in a slot, and in an accumulator.
  Long slotLength;
  Long length;
  /// Chunks that contribute to the same elements. If several, their accumulators are kept and added in a second pass.
  Long parts;
};

/// A box of tiles.
struct Chunk {
  PerAxis first;
  PerAxis count;
};

class Schedule {
 public:
  /// An element takes `cost` additions, in a type of `elementSize` bytes.
  Schedule(const LoopNest& nest, Long cost, int elementSize, bool hasUnpackedLoop);

  /// Elements in a full tile, along each axis and in all.
  PerAxis tile;
  Long tileLength = 1;
  /// If not 0, a tile is a stack of long rows along this axis, and the loop takes one row at a time.
  int rowAxis = 0;
  /// Whether an UnpackedLoop takes all operands as they lie, broadcast ones too.
  bool unpacked = false;
  /// Tiles in a full chunk.
  PerAxis chunkTiles;
  /// Chunks along each axis and in all.
  PerAxis chunks;
  Long chunkCount = 1;

  /// Chunks are numbered with axis 0 the fastest.
  Chunk chunk(Long index) const;

  SumLayout sumLayout(const LoopOperand& output) const;

  /// The place of a chunk's accumulator among all of an output's: those of one group of parts lie side by side.
  Long accumulatorIndex(const LoopOperand& output, Long chunkIndex) const;

  /// The first chunk of a group of parts.
  Long leadingChunk(const LoopOperand& output, Long group) const;

  /// Whether every tile of the operand is one aligned run in memory, in the tile's own order.
  bool isDense(const LoopOperand& operand) const;

  /// Whether the address of each of the operand's tiles, and of each row in them, is a multiple of a power of two.
  bool startsOnMultiples(const LoopOperand& operand, Long bytes) const;

 private:
  bool suitsUnpackedLoop(int elementSize) const;
  void chooseUnpackedTile(int elementSize);
  void chooseTile(Long cost, int elementSize);
  void chooseRows(int elementSize);
  void chooseChunks(Long cost);
  void setChunkTiles(int axis, Long count);
  bool sumsAreAffordable(int halvedAxis) const;
  bool hasLargeAccumulator(int axis) const;

  const LoopNest& nest_;
  PerAxis tiles_;
};

/// Whether the loop can work on the operand's own memory along axis 0, as far as its type and stride go.
bool isDirect(const LoopOperand& operand);

}  // namespace sd::cpu
