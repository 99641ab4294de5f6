#include "loops/cpu/elementwise/BlockProgram.h"

#include <algorithm>

#include "loops/kernels/Job.h"

namespace sd::cpu {

BlockProgram::BlockProgram(const FusedJob& job) {
  for (const FusedJob::Register& own : job.registers) widest = std::max(widest, sizeOf(own.type));
  blockLength_ = kBlockBytes / widest;
  for (const FusedJob::Step& given : job.steps) {
    Step& step = steps_.emplace_back(Step{.inputCount = given.inputCount, .attributes = given.attributes});
    const DataType type = job.registers[given.inputs[0]].type;
    if (given.functor.has_value()) {
      const Kernels& kernels = kernelsOf(*given.functor);
      step.loop = (given.gradients ? kernels.gradients : kernels.forward)[type];
      cost += costOf(&kernels, given.gradients, type);
    } else {
      step.convert = converterFor(type, job.registers[given.outputs[0]].type);
      ++cost;
    }
  }
  assignBlocks(job);
}

/// Going backwards, a temporary is taken where it is last read, and is free again before it is written.
void BlockProgram::assignBlocks(const FusedJob& job) {
  constexpr int kUnused = FusedJob::kUnused;
  const auto inputCount = static_cast<int>(job.inputs.size());
  const int operandCount = inputCount + static_cast<int>(job.outputs.size());
  std::vector<Block> blocks(job.registers.size());
  for (size_t i = 0; i < blocks.size(); ++i) {
    const FusedJob::Register& own = job.registers[i];
    if (own.input != kUnused) blocks[i] = {own.input, sizeOf(own.type)};
    if (own.output != kUnused) blocks[i] = {inputCount + own.output, sizeOf(own.type)};
  }
  std::vector<int> free;
  const auto blockOf = [&](int number) {
    if (number == kUnused) return Block();
    if (blocks[number].index == kUnused) {
      if (free.empty()) free.push_back(operandCount + temporaries++);
      blocks[number].index = free.back();
      free.pop_back();
    }
    return blocks[number];
  };
  for (size_t index = steps_.size(); index-- > 0;) {
    const FusedJob::Step& given = job.steps[index];
    Step& step = steps_[index];
    for (int i = 0; i < kMaxOutputs; ++i) step.outputs[i] = blockOf(given.outputs[i]);
    for (int i = 0; i < given.inputCount; ++i) step.inputs[i] = blockOf(given.inputs[i]);
    for (const Block& block : step.outputs) {
      if (block.index >= operandCount) free.push_back(block.index);
    }
  }
}

void BlockProgram::runTile(void* const* table, Long length) const {
  for (Long done = 0; done < length; done += blockLength_) {
    const auto address = [&](Block block) -> void* {
      return block.index < 0 ? nullptr : static_cast<std::byte*>(table[block.index]) + done * block.advance;
    };
    const Long count = std::min(blockLength_, length - done);
    for (const Step& step : steps_) {
      std::array<const void*, kMaxInputs + 1> inputs;
      // A cheap step takes little longer than rolled loops over its operands would.
#pragma GCC unroll 4
      for (int i = 0; i < kMaxInputs; ++i) inputs[i] = address(step.inputs[i]);
      const std::array<void*, kMaxOutputs> outputs{address(step.outputs[0]), address(step.outputs[1])};
      inputs[step.inputCount] = &step.attributes;
      if (step.loop == nullptr) {
        step.convert(inputs[0], outputs[0], count);
      } else {
        step.loop(inputs.data(), outputs.data(), count);
      }
    }
  }
}

}  // namespace sd::cpu
