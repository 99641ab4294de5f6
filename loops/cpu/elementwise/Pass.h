// A scheduled job on the CPU: what its threads share, and what each does with a chunk.
#pragma once

#include <array>
#include <cstddef>

#include "loops/cpu/elementwise/BlockProgram.h"
#include "loops/cpu/elementwise/Route.h"
#include "loops/cpu/elementwise/Sums.h"
#include "loops/cpu/elementwise/UnpackedLoop.h"

namespace sd::cpu {

/// What a pass does to each tile: it runs a program, or a job's loop, or else copies.
struct TileWork {
  const BlockProgram* program;
  InnerLoop loop;
  Long cost;
  int elementSize;
  /// This loop takes the place of `loop` where it spares packing, or can stream.
  UnpackedLoop unpackedLoop = nullptr;
  bool streams = false;
  const Attributes* attributes = nullptr;

  bool copies() const { return program == nullptr && loop == nullptr; }
};

class Pass {
 public:
  Pass(const TileWork& work, const LoopNest& nest);

  Long chunkCount() const { return schedule_.chunkCount; }

  /// The scratch memory that all threads share, and that each needs for itself. Both are whole cache lines.
  Long sharedBytes() const { return sharedBytes_; }
  Long workerBytes() const { return workerBytes_; }

  /// The tasks of the second pass, which adds up partial sums once every chunk has run.
  Long mergeCount() const { return mergeCount_; }

  struct OperandState {
    /// What an input's block holds, so that a broadcast operand is packed once and not for every tile.
    const std::byte* packedFirst;
    uint32_t packedShortAxes;
    std::byte* accumulator;
  };

  /// One thread's part in a pass.
  class Worker {
   public:
    /// `addresses` are those of the launch's operands.
    Worker(const Pass& pass, std::byte* const* addresses, std::byte* shared, std::byte* own);

    void runChunk(Long index);
    void merge(Long task);

   private:
    struct Tile;

    template <class Visit>
    void forEachTile(const Chunk& chunk, const LoopOperand* keptBy, Visit visit) const;
    void* loadInput(int operand, const Tile& tile);
    void runTile(const Tile& tile);
    void compute(Long length) const;
    void computeRows(const Tile& tile) const;
    void callUnpackedLoop(const Tile& tile) const;
    void accumulate(int operand, const Tile& tile, const void* terms);
    void writeSums(int operand, const Chunk& chunk, std::byte* accumulator);
    Long slotOffset(int operand, const Tile& tile) const;

    /// The address of a tile's first element.
    std::byte* firstOf(const Tile& tile, const LoopOperand& operand) const;

    const Pass& pass_;
    std::byte* const* addresses_;
    std::byte* shared_;
    std::byte* own_;
    Spares spares_;
    /// In the worker's scratch memory: one for each operand, and the loop's table of blocks.
    OperandState* states_;
    void** blocks_;
  };

 private:
  struct Operand {
    Route route;
    /// Offsets into scratch memory.
    Long block;
    /// For an input, an earlier one with the same elements, or -1.
    int twin;
    Long accumulator;
    SumLayout sums;
    Long merges;
    const Summers* termSummers;
    const Summers* sumSummers;
  };

  bool byRows() const { return schedule_.rowAxis != 0 && !work_.copies(); }

  TileWork work_;
  const LoopNest& nest_;
  Schedule schedule_;
  InlineArray<Operand, kMaxOperands> operands_;
  size_t blockCount_;
  Long states_;
  Long blocks_;
  Long temporaries_ = 0;
  Long temporaryBytes_ = 0;
  std::array<Long, 2> spares_{};
  Long sharedBytes_ = 0;
  Long workerBytes_ = 0;
  Long mergeCount_ = 0;
};

}  // namespace sd::cpu
