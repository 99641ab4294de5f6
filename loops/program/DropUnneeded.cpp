#include "loops/program/Passes.h"

namespace sd {

void dropUnneeded(Recording& recording) {
  std::vector<bool> needed = recording.resultBuffers();
  for (const int check : recording.loneChecks) needed[check] = true;
  for (const DeferredCheck& check : recording.deferredChecks) needed[check.verdict] = true;
  const auto isNeeded = [&](const PackedTensor& output) { return output.buffer != kNoBuffer && needed[output.buffer]; };
  const auto isUnneeded = [&](const Instruction& instruction) {
    return std::ranges::none_of(instruction.outputs, isNeeded);
  };
  for (auto instruction = recording.instructions.rbegin(); instruction != recording.instructions.rend();
       ++instruction) {
    if (isUnneeded(*instruction)) continue;
    instruction->forEachRead([&](int buffer) { needed[buffer] = true; });
    for (PackedTensor& output : instruction->outputs) {
      if (instruction->elementwise != nullptr && !isNeeded(output)) output = {};
    }
  }
  std::erase_if(recording.instructions, isUnneeded);
}

}  // namespace sd
