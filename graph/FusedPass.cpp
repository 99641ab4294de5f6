// Values take the roundings that they would take through memory, so their bits are those of the unfused graph.
#include "graph/FusedPass.h"

#include <map>
#include <set>
#include <tuple>

namespace sd::graph {
namespace {

/// First it writes steps over registers, each of which is written once. Then it gives the registers their blocks.
class Compiler {
 public:
  Compiler(const Listing& listing, const Stage& stage, FusedPass& pass)
      : listing_(listing), pass_(pass), stored_(stage.stored.begin(), stage.stored.end()) {
    for (const int index : stage.instructions) compile(listing.instructions[index]);
    assignBlocks();
  }

 private:
  using Step = cpu::BlockProgram::Step;
  using Block = cpu::BlockProgram::Block;

  struct Register {
    DataType type;
    /// Which of the pass's operands it is, if any.
    int input = kNone;
    int output = kNone;
  };

  int newRegister(DataType type) {
    registers_.push_back({type});
    pass_.program.widest = std::max(pass_.program.widest, sizeOf(type));
    return static_cast<int>(registers_.size()) - 1;
  }

  int copied(int source, DataType type) {
    const int target = newRegister(type);
    pass_.program.steps.push_back(
        {.convert = cpu::converterFor(registers_[source].type, type), .inputs = {{{source}}}, .outputs = {{{target}}}});
    ++pass_.program.cost;
    return target;
  }

  int converted(int source, DataType type) {
    if (registers_[source].type == type) return source;
    const auto [known, isNew] = conversions_.try_emplace({source, type});
    if (isNew) known->second = copied(source, type);
    return known->second;
  }

  int read(const Use& use, DataType type) {
    if (const auto local = locals_.find(use.value); local != locals_.end())
      return converted(converted(local->second, use.via), type);
    // The pass converts these as it loads them: once, where they are stretched.
    const auto [known, isNew] = externals_.try_emplace({use.value, use.view, use.via, type});
    if (isNew) {
      known->second = newRegister(type);
      registers_.back().input = static_cast<int>(pass_.inputs.size());
      pass_.inputs.push_back({use, type});
    }
    return known->second;
  }

  void write(int source, const Use& use, double divisor) {
    const DataType type = registers_[source].type;
    if (registers_[source].input != kNone || registers_[source].output != kNone) source = copied(source, type);
    registers_[source].output = static_cast<int>(pass_.outputs.size());
    pass_.outputs.push_back({use, type, divisor});
  }

  void compile(const Instruction& instruction) {
    Step step{.loop = instruction.loop};
    // What the loop ignores gets g's block, which is as good as any.
    for (size_t i = instruction.inputs.size(); i-- > 0;) {
      const Use& input = instruction.inputs[i];
      step.inputs[i].index = input.value == kNone ? step.inputs[i + 1].index : read(input, instruction.computeType);
    }
    for (int i = 0; i < kMaxOutputs; ++i) {
      if (instruction.outputs[i].value == kNone) continue;
      step.outputs[i].index = step.loop == nullptr ? step.inputs[0].index : newRegister(instruction.termType);
    }
    if (step.loop != nullptr) pass_.program.steps.push_back(step);
    pass_.program.cost += instruction.cost;

    for (int i = 0; i < kMaxOutputs; ++i) {
      const Use& output = instruction.outputs[i];
      if (output.value == kNone) continue;
      if (instruction.sums(output)) {
        write(step.outputs[i].index, output, instruction.divisor);
        continue;
      }
      const DataType type = listing_.forms[output.value].type;
      const int result = locals_[output.value] = converted(converted(step.outputs[i].index, output.via), type);
      if (stored_.contains(output.value)) write(result, {output.value, output.view, type}, 1);
    }
  }

  void assignBlocks() {
    std::vector<Step>& steps = pass_.program.steps;
    const auto inputCount = static_cast<int>(pass_.inputs.size());
    const int operandCount = inputCount + static_cast<int>(pass_.outputs.size());
    std::vector<Block> blocks(registers_.size());
    for (size_t i = 0; i < registers_.size(); ++i) {
      const Register& own = registers_[i];
      if (own.input != kNone) blocks[i] = {own.input, sizeOf(own.type)};
      if (own.output != kNone) blocks[i] = {inputCount + own.output, sizeOf(own.type)};
    }
    // Going backwards, a temporary is taken where it is last read, and is free again before it is written.
    std::vector<int> free;
    const auto assign = [&](Block& block) {
      if (block.index == kNone) return;
      Block& own = blocks[block.index];
      if (own.index == kNone) {
        if (free.empty()) free.push_back(operandCount + pass_.program.temporaries++);
        own.index = free.back();
        free.pop_back();
      }
      block = own;
    };
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
      for (Block& block : step->outputs) assign(block);
      for (Block& block : step->inputs) assign(block);
      for (const Block& block : step->outputs) {
        if (block.index >= operandCount) free.push_back(block.index);
      }
    }
  }

  const Listing& listing_;
  FusedPass& pass_;
  std::set<int> stored_;
  std::vector<Register> registers_;
  /// The registers of values that the pass computes, of those that it loads, and of conversions.
  std::map<int, int> locals_;
  std::map<std::tuple<int, Extents, DataType, DataType>, int> externals_;
  std::map<std::pair<int, DataType>, int> conversions_;
};

}  // namespace

FusedPass::FusedPass(const Listing& listing, const Stage& stage)
    : domain(listing.instructions[stage.instructions[0]].domain) {
  Compiler(listing, stage, *this);
}

}  // namespace sd::graph
