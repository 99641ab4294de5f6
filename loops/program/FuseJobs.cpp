// Values take the roundings that they would take through memory, so their bits are those of the unfused program.

#include <map>
#include <set>
#include <tuple>

#include "loops/program/Passes.h"

namespace sd {
namespace {

class JobWriter {
 public:
  JobWriter(ListView<const Instruction*> jobs, ListView<int> stored) : stored_(stored.begin(), stored.end()) {
    for (const Instruction* instruction : jobs) add(*instruction);
  }

  FusedInstructions fused;

 private:
  static constexpr int kUnused = FusedJob::kUnused;

  int newRegister(DataType type) {
    job_.registers.push_back({type});
    return static_cast<int>(job_.registers.size()) - 1;
  }

  int copied(int source, DataType type) {
    const int target = newRegister(type);
    job_.steps.push_back({.inputs = {source}, .outputs = {target, kUnused}});
    return target;
  }

  int converted(int source, DataType type) {
    if (job_.registers[source].type == type) return source;
    const auto [known, isNew] = conversions_.try_emplace({source, type});
    if (isNew) known->second = copied(source, type);
    return known->second;
  }

  int read(const PackedTensor& input, DataType via, DataType type) {
    if (const auto local = locals_.find(input.buffer); local != locals_.end())
      return converted(converted(local->second, via), type);
    // The kernel converts these as it loads them: once, where they are broadcast.
    const auto [known, isNew] = externals_.try_emplace({input.buffer, input.offset, input.shape, via, type});
    if (isNew) {
      known->second = newRegister(type);
      job_.registers.back().input = static_cast<int>(job_.inputs.size());
      job_.inputs.push_back({via, type});
      fused.inputs.push_back(input);
    }
    return known->second;
  }

  void write(int source, const PackedTensor& output, DataType via, double divisor) {
    const FusedJob::Register own = job_.registers[source];
    if (own.input != kUnused || own.output != kUnused) source = copied(source, own.type);
    job_.registers[source].output = static_cast<int>(job_.outputs.size());
    job_.outputs.push_back({via, own.type, divisor});
    fused.outputs.push_back(output);
  }

  void add(const Instruction& instruction) {
    const Elementwise& kernel = *instruction.elementwise;
    FusedJob::Step step{kernel.loops == nullptr ? std::nullopt : std::optional(FunctorId{kernel.loops->row}),
                        kernel.gradients, kernel.attributes, kernel.inputCount};
    for (int i = kernel.inputCount; i-- > 0;)
      step.inputs[i] = read(instruction.inputs[i], kernel.inputVia[i], kernel.computeType);
    for (int i = 0; i < kMaxOutputs; ++i) {
      if (instruction.outputs[i].buffer == kNoBuffer) continue;
      step.outputs[i] = step.functor.has_value() ? newRegister(kernel.termType) : step.inputs[0];
    }
    if (step.functor.has_value()) job_.steps.push_back(step);

    for (int i = 0; i < kMaxOutputs; ++i) {
      const PackedTensor& output = instruction.outputs[i];
      if (output.buffer == kNoBuffer) continue;
      if (instruction.sums(output)) {
        write(step.outputs[i], output, kernel.outputVia[i], kernel.divisor);
        continue;
      }
      const DataType type = output.shape.dataType();
      const int result = locals_[output.buffer] = converted(converted(step.outputs[i], kernel.outputVia[i]), type);
      if (stored_.contains(output.buffer)) write(result, output, type, 1);
    }
  }

  FusedJob& job_ = fused.job;
  std::set<int> stored_;
  /// The registers of buffers that the kernel computes, of tensors that it loads, and of conversions.
  std::map<int, int> locals_;
  std::map<std::tuple<int, Long, PackedShape, DataType, DataType>, int> externals_;
  std::map<std::pair<int, DataType>, int> conversions_;
};

}  // namespace

FusedInstructions fuseJobs(ListView<const Instruction*> instructions, ListView<int> stored) {
  return std::move(JobWriter(instructions, stored).fused);
}

}  // namespace sd
