// Values take the roundings that they would take through memory, so their bits are those of the unfused graph.
#include "loops/program/FusedPass.h"

#include <map>
#include <set>
#include <tuple>

#include "libnd4j/InlineVector.h"

namespace sd::graph {
namespace {

class JobWriter {
 public:
  JobWriter(ListView<const Instruction*> jobs, ListView<int> stored, FusedPass& pass)
      : pass_(pass), stored_(stored.begin(), stored.end()) {
    for (const Instruction* instruction : jobs) add(*instruction);
  }

  FusedJob job;

 private:
  static constexpr int kUnused = FusedJob::kUnused;

  int newRegister(DataType type) {
    job.registers.push_back({type});
    return static_cast<int>(job.registers.size()) - 1;
  }

  int copied(int source, DataType type) {
    const int target = newRegister(type);
    job.steps.push_back({.inputs = {source}, .outputs = {target, kUnused}});
    return target;
  }

  int converted(int source, DataType type) {
    if (job.registers[source].type == type) return source;
    const auto [known, isNew] = conversions_.try_emplace({source, type});
    if (isNew) known->second = copied(source, type);
    return known->second;
  }

  int read(const Access& input, DataType type) {
    if (const auto local = locals_.find(input.buffer()); local != locals_.end())
      return converted(converted(local->second, input.via), type);
    // The pass converts these as it loads them: once, where they are broadcast.
    const auto [known, isNew] = externals_.try_emplace({input.tensor, input.via, type});
    if (isNew) {
      known->second = newRegister(type);
      job.registers.back().input = job.inputCount++;
      pass_.inputs.push_back({input, type});
    }
    return known->second;
  }

  void write(int source, const Access& output, double divisor) {
    const FusedJob::Register own = job.registers[source];
    if (own.input != kUnused || own.output != kUnused) source = copied(source, own.type);
    job.registers[source].output = job.outputCount++;
    pass_.outputs.push_back({output, own.type, divisor});
  }

  void add(const Instruction& instruction) {
    FusedJob::Step step{instruction.functor, instruction.gradients, instruction.attributes,
                        static_cast<int>(instruction.inputs.size())};
    // What the functor ignores gets g's register, which is as good as any.
    for (size_t i = instruction.inputs.size(); i-- > 0;) {
      const Access& input = instruction.inputs[i];
      step.inputs[i] = input.buffer() == kNone ? step.inputs[i + 1] : read(input, instruction.computeType);
    }
    for (int i = 0; i < kMaxOutputs; ++i) {
      if (instruction.outputs[i].buffer() == kNone) continue;
      step.outputs[i] = step.functor.has_value() ? newRegister(instruction.termType) : step.inputs[0];
    }
    if (step.functor.has_value()) job.steps.push_back(step);

    for (int i = 0; i < kMaxOutputs; ++i) {
      const Access& output = instruction.outputs[i];
      if (output.buffer() == kNone) continue;
      if (instruction.sums(output)) {
        write(step.outputs[i], output, instruction.divisor);
        continue;
      }
      const DataType type = output.tensor.shape.dataType();
      const int result = locals_[output.buffer()] = converted(converted(step.outputs[i], output.via), type);
      if (stored_.contains(output.buffer())) write(result, {output.tensor, type}, 1);
    }
  }

  FusedPass& pass_;
  std::set<int> stored_;
  /// The registers of buffers that the pass computes, of tensors that it loads, and of conversions.
  std::map<int, int> locals_;
  std::map<std::tuple<Tensor, DataType, DataType>, int> externals_;
  std::map<std::pair<int, DataType>, int> conversions_;
};

}  // namespace

FusedPass::FusedPass(ListView<const Instruction*> jobs, ListView<int> stored, FusedCompiler compile)
    : domain(jobs[0]->domain) {
  job = compile(JobWriter(jobs, stored, *this).job);
}

void FusedPass::run(const Box& box, const Bindings& bindings) const {
  const size_t count = inputs.size() + outputs.size();
  InlineVector<NDArray, 8> arrays(count);
  InlineVector<LoopArray, 8> operands(count);
  for (const auto* side : {&inputs, &outputs}) {
    for (const Operand& operand : *side) {
      const NDArray& array = arrays.emplace(box.of(operand.tensor, bindings));
      operands.emplace(LoopArray{&array, operand.via, operand.loopType, operand.divisor});
    }
  }
  const std::span all = operands.items();
  job->run(LoopNest(ShapeInfo(DataType::BOOL, box.count), all.first(inputs.size()), all.last(outputs.size())));
}

}  // namespace sd::graph
