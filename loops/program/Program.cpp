#include "loops/program/Program.h"

#include <chrono>

#include "loops/kernels/BusyThreads.h"
#include "loops/program/Arena.h"
#include "loops/program/Passes.h"
#include "loops/program/Weight.h"

namespace sd {
namespace {

std::vector<Stage> stageForEach(const Recording& recording) {
  std::vector<Stage> stages;
  for (const Instruction& instruction : recording.instructions) {
    Stage& stage = stages.emplace_back(Stage{{static_cast<int>(stages.size())}, {}});
    for (const PackedTensor& output : instruction.outputs) {
      if (output.buffer != kNoBuffer) stage.stored.push_back(output.buffer);
    }
  }
  return stages;
}

}  // namespace

/// Makes a step of each stage. Each result has a block of its own. All other storage shares the arena, from the stage
/// that first writes it to the last that uses it, and so does each step's scratch memory.
class Program::Assembler {
 public:
  Assembler(Program& program, const Recording& recording)
      : program_(program),
        recording_(recording),
        places_(recording.buffers.size()),
        arena_(recording.device.isHost() && usableThreads() > 1 ? kHeldBytes : 0) {
    program.blockSizes_.push_back(0);
    for (const PackedTensor& result : recording.results) {
      const int storage = storageOf(result.buffer);
      places_[storage] = {Place::Kind::Block, static_cast<int>(program.blockSizes_.size())};
      program.blockSizes_.push_back(recording.buffers[storage].bytes);
      program.resultShapes_.push_back(result.shape);
    }
    Long verdictBytes = 0;
    for (const DeferredCheck& check : recording.deferredChecks) {
      places_[check.verdict] = {Place::Kind::Block, static_cast<int>(program.blockSizes_.size()), verdictBytes};
      verdictBytes += sizeof(Verdict);
    }
    if (verdictBytes > 0) program.blockSizes_.push_back(verdictBytes);
    program.deferredChecks_ = recording.deferredChecks;
  }

  void assemble(const std::vector<Stage>& stages) {
    const std::vector<size_t> lastUse = lastUses(stages);
    std::vector<std::vector<int>> freedAfter(stages.size());
    program_.steps_.reserve(stages.size());
    for (size_t number = 0; number < stages.size(); ++number) {
      for (const int buffer : stages[number].stored) {
        const int storage = storageOf(buffer);
        if (places_[storage].kind != Place::Kind::Nowhere) continue;
        places_[storage] = {Place::Kind::Block, 0, arena_.take(recording_.buffers[storage].bytes)};
        freedAfter[lastUse[storage]].push_back(storage);
      }
      addStep(stages[number]);
      for (const int storage : freedAfter[number])
        arena_.giveBack(places_[storage].offset, recording_.buffers[storage].bytes);
    }
    program_.blockSizes_[0] = arena_.size();
  }

 private:
  /// About what the last-level cache can keep.
  static constexpr Long kHeldBytes = 16 << 20;

  int storageOf(int buffer) const { return recording_.buffers[buffer].storage; }

  /// For each storage.
  std::vector<size_t> lastUses(const std::vector<Stage>& stages) const {
    std::vector<size_t> lastUse(recording_.buffers.size());
    for (size_t number = 0; number < stages.size(); ++number) {
      const auto use = [&](int buffer) { lastUse[storageOf(buffer)] = number; };
      std::ranges::for_each(stages[number].stored, use);
      for (const int index : stages[number].instructions) recording_.instructions[index].forEachRead(use);
    }
    return lastUse;
  }

  Place placeOf(const PackedTensor& tensor) {
    if (tensor.buffer == kNoBuffer) return {};
    const Buffer& buffer = recording_.buffers[tensor.buffer];
    Place& own = places_[buffer.storage];
    if (own.kind == Place::Kind::Nowhere && buffer.input != kNone) {
      own = {Place::Kind::Input, buffer.input, -buffer.start};
    } else if (own.kind == Place::Kind::Nowhere) {
      const auto address = reinterpret_cast<intptr_t>(buffer.constant->buffer());
      own = {Place::Kind::Constant, 0, address - buffer.start, buffer.weight.get()};
      program_.owners_.push_back(buffer.constant);
      if (buffer.weight != nullptr) program_.owners_.push_back(buffer.weight);
    }
    return {own.kind, own.index, own.offset + tensor.offset, own.weight};
  }

  PlacedKernel prepare(const Kernel& kernel, ListView<PackedTensor> inputs, ListView<PackedTensor> outputs,
                       ListView<Long> domain, bool isEpilogue) {
    PlacedKernel placed{kernel.name()};
    placed.operands.reserve(inputs.size() + outputs.size());
    tensors_.clear();
    for (const ListView<PackedTensor> side : {inputs, outputs}) {
      for (const PackedTensor& tensor : side) {
        const bool isAbsent = tensor.shape.dataType() == DataType::INHERIT;
        tensors_.push_back(isAbsent ? Tensor::absent() : tensor.unpacked());
        placed.operands.push_back(placeOf(tensor));
      }
    }
    const ListView<Tensor> all = tensors_;
    placed.kernel =
        kernel.prepare({all.first(inputs.size()), all.last(outputs.size()), recording_.device, domain, isEpilogue});
    return placed;
  }

  PlacedKernel prepareFused(ListView<const Instruction*> jobs, ListView<int> stored, bool isEpilogue) {
    FusedInstructions fused = fuseJobs(jobs, stored);
    return prepare(KernelOf<FusedJob>(std::move(fused.job)), fused.inputs, fused.outputs, jobs[0]->domain, isEpilogue);
  }

  void addEpilogue(Step& step, const Instruction& owner, ListView<int> stored) {
    if (owner.epilogue.empty()) return;
    const auto rank = static_cast<int>(owner.outputs[0].shape.extents().size());
    step.columnAxis = normalizeAxis(owner.kernel->columnAxis(), rank) - rank + static_cast<int>(owner.domain.size());
    std::vector<const Instruction*> jobs;
    for (const Instruction& part : owner.epilogue) {
      step.origins.push_back(part.origin);
      if (part.elementwise != nullptr) jobs.push_back(&part);
      if (part.elementwise == nullptr) step.rows = prepare(*part.kernel, part.inputs, part.outputs, part.domain, true);
    }
    if (!jobs.empty()) step.elements = prepareFused(jobs, stored, true);
  }

  void addStep(const Stage& stage) {
    const Instruction& first = recording_.instructions[stage.instructions[0]];
    if (first.kernel == nullptr) return;
    Step& step = program_.steps_.emplace_back();
    step.domain = first.domain;
    std::vector<const Instruction*> members;
    for (const int index : stage.instructions)
      step.origins.push_back(members.emplace_back(&recording_.instructions[index])->origin);

    const auto isPlaced = [&](const PackedTensor& output) {
      return output.buffer == kNoBuffer || std::ranges::count(stage.stored, output.buffer) > 0;
    };
    if (members.size() > 1 || !std::ranges::all_of(first.outputs, isPlaced)) {
      step.main = prepareFused(members, stage.stored, false);
    } else {
      const ListView<PackedTensor> outputs = first.outputs;
      step.main = prepare(*first.kernel, first.inputs, outputs.first(first.epilogue.empty() ? outputs.size() : 1),
                          first.domain, false);
      step.weightUse = first.kernel->weightUse();
      step.origins.insert(step.origins.end(), first.postOpOrigins.begin(), first.postOpOrigins.end());
      addEpilogue(step, first, stage.stored);
    }
    step.scratch = arena_.take(step.main.kernel->scratchBytes);
    arena_.giveBack(step.scratch, step.main.kernel->scratchBytes);
  }

  Program& program_;
  const Recording& recording_;
  /// For each storage.
  std::vector<Place> places_;
  Arena arena_;
  /// The operands of the kernel in hand.
  std::vector<Tensor> tensors_;
};

Program::Program(Recording recording, bool fuse) {
  dropUnneeded(recording);
  chooseLayouts(recording);
  if (fuse && recording.device.isHost()) {
    absorbPostOps(recording);
    attachEpilogues(recording);
  }
  constexpr Long kSharedByThreads = 512 << 10;
  const BusyThreads busy(
      std::ranges::any_of(recording.buffers, [](const Buffer& buffer) { return buffer.bytes >= kSharedByThreads; }));
  Assembler(*this, recording).assemble(fuse ? formStages(recording) : stageForEach(recording));
}

void Program::run(const RunMemory& memory, std::vector<double>* seconds) const {
  using Clock = std::chrono::steady_clock;
  if (seconds == nullptr) return runSteps(0, steps_.size(), memory);
  for (size_t step = 0; step < steps_.size(); ++step) {
    const Clock::time_point start = Clock::now();
    runSteps(step, step + 1, memory);
    seconds->push_back(std::chrono::duration<double>(Clock::now() - start).count());
  }
}

void Program::runSteps(size_t first, size_t end, const RunMemory& memory) const {
  for (const Step& step : std::span(steps_).subspan(first, end - first)) {
    try {
      step.run(memory);
    } catch (const Error& error) {
      throw StepError(error, step.origins[0]);
    }
  }
}

void Program::verify(ListView<Verdict> verdicts) const {
  for (size_t i = 0; i < deferredChecks_.size(); ++i) {
    try {
      deferredChecks_[i].reader(verdicts[i]);
    } catch (const Error& error) {
      throw StepError(error, deferredChecks_[i].origin);
    }
  }
}

}  // namespace sd
