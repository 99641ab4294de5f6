// Several inner loops, run one after another on short blocks, so that the values between them never leave the cache.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "loops/Plan.h"
#include "loops/cpu/Converters.h"

namespace sd::cpu {

struct BlockProgram {
  /// Small enough that a dozen blocks share the first-level cache, and long enough to pay for the calls.
  static constexpr Long kBlockBytes = 2048;

  /// An index into the table of blocks, which has the plan's operands and then the temporaries; or -1 for none.
  struct Block {
    int index = -1;
    /// An element's size for an operand, which is a whole tile, and 0 for a temporary.
    int advance = 0;
  };

  /// A loop, or else a conversion from input 0 to output 0.
  struct Step {
    InnerLoop loop = nullptr;
    Converter convert = nullptr;
    std::array<Block, kMaxInputs> inputs = {};
    std::array<Block, kMaxOutputs> outputs = {};
  };

  std::vector<Step> steps;
  int temporaries = 0;
  /// The size of the widest type in any block.
  int widest = 1;
  /// The time for one element, in additions.
  Long cost = 1;

  void runTile(void* const* table, Long length) const {
    const Long blockLength = kBlockBytes / widest;
    for (Long done = 0; done < length; done += blockLength) {
      const auto address = [&](Block block) -> void* {
        return block.index < 0 ? nullptr : static_cast<std::byte*>(table[block.index]) + done * block.advance;
      };
      const Long count = std::min(blockLength, length - done);
      for (const Step& step : steps) {
        std::array<const void*, kMaxInputs> inputs;
        std::array<void*, kMaxOutputs> outputs;
        std::transform(step.inputs.begin(), step.inputs.end(), inputs.begin(), address);
        std::transform(step.outputs.begin(), step.outputs.end(), outputs.begin(), address);
        if (step.loop == nullptr) {
          step.convert(inputs[0], outputs[0], count);
        } else {
          step.loop(inputs.data(), outputs.data(), count);
        }
      }
    }
  }
};

/// No output overlaps anything, and the plan is not empty.
void run(const BlockProgram& program, const Plan& plan);

}  // namespace sd::cpu
