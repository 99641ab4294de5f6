// A scheduled job on the CPU: what its threads share, and what each does with a chunk.
#pragma once

#include <array>
#include <cstddef>

#include "loops/cpu/Route.h"
#include "loops/cpu/Sums.h"

namespace sd::cpu {

class Pass {
 public:
  Pass(const Job& job, const Plan& plan);

  Long chunkCount() const { return schedule_.chunkCount; }

  /// The scratch memory that all threads share, and that each needs for itself. Both are whole cache lines.
  Long sharedBytes() const { return sharedBytes_; }
  Long workerBytes() const { return workerBytes_; }

  /// The tasks of the second pass, which adds up partial sums once every chunk has run.
  Long mergeCount() const { return mergeCount_; }

  /// One thread's part in a pass.
  class Worker {
   public:
    Worker(const Pass& pass, std::byte* shared, std::byte* own);

    void runChunk(Long index);
    void merge(Long task);

   private:
    struct Tile;

    template <class Visit>
    void forEachTile(const Chunk& chunk, const PlanOperand* keptBy, Visit visit) const;
    const void* loadInput(int operand, const Tile& tile);
    void runTile(const Tile& tile);
    void accumulate(int operand, const Tile& tile, const void* terms);
    void writeSums(int operand, const Chunk& chunk, std::byte* accumulator);
    Long slotOffset(int operand, const Tile& tile) const;

    const Pass& pass_;
    std::byte* shared_;
    std::byte* own_;
    Spares spares_;
    std::array<std::byte*, kMaxOperands> accumulators_;

    /// What each input's block holds, so that a stretched operand is packed once and not for every tile.
    struct Packed {
      const std::byte* first = nullptr;
      uint32_t shortAxes = 0;
    };
    std::array<Packed, kMaxInputs> packed_;
  };

 private:
  struct Operand {
    Route route;
    /// Offsets into scratch memory.
    Long block;
    Long accumulator;
    SumLayout sums;
    Long merges;
  };

  const Job& job_;
  const Plan& plan_;
  Schedule schedule_;
  InnerLoop loop_;
  const Summers* termSummers_ = nullptr;
  const Summers* sumSummers_ = nullptr;
  std::array<Operand, kMaxOperands> operands_;
  std::array<Long, 2> spares_{};
  Long sharedBytes_ = 0;
  Long workerBytes_ = 0;
  Long mergeCount_ = 0;
};

}  // namespace sd::cpu
