// A fused job on the CPU: inner loops that run one after another on short blocks, so that the values between them never
// leave the cache.
#pragma once

#include <array>
#include <vector>

#include "loops/cpu/elementwise/Converters.h"
#include "loops/kernels/FusedJob.h"

namespace sd::cpu {

class BlockProgram {
 public:
  /// Small enough that a dozen blocks share the first-level cache, and long enough to pay for the calls.
  static constexpr Long kBlockBytes = 2048;

  explicit BlockProgram(const FusedJob& job);

  /// The table of blocks has the nest's operands and then the temporaries.
  void runTile(void* const* table, Long length) const;

  int temporaries = 0;
  /// The size of the widest type in any block.
  int widest = 1;
  /// The time for one element, in additions.
  Long cost = 1;

 private:
  struct Block {
    /// Into the table.
    int index = FusedJob::kUnused;
    /// An element's size for an operand, which is a whole tile, and 0 for a temporary.
    int advance = 0;
  };

  /// A loop, or else a conversion from input 0 to output 0.
  struct Step {
    InnerLoop loop = nullptr;
    Converter convert = nullptr;
    int inputCount = 0;
    std::array<Block, kMaxInputs> inputs = {};
    std::array<Block, kMaxOutputs> outputs = {};
    Attributes attributes = {};
  };

  void assignBlocks(const FusedJob& job);

  std::vector<Step> steps_;
  Long blockLength_;
};

}  // namespace sd::cpu
