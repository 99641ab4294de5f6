#include "graph/Executable.h"

#include <atomic>

#include "graph/Arena.h"
#include "graph/Interpreter.h"
#include "libnd4j/DeviceMemory.h"
#include "loops/Backend.h"
#include "ops/Eager.h"

namespace sd::graph {

Executable::Executable(const Subgraph& graph, const std::vector<NDArray>& sources, bool fuse)
    : graph_(graph),
      device_(graph.deviceOf(sources)),
      compiler_(fuse ? backendFor(device_).fusedCompiler() : nullptr),
      lowered_(graph, sources, device_, compiler_ != nullptr) {
  for (const NDArray& source : sources) sourceLayouts_.emplace_back(PackedShape(source.shape()), source.device());
  const std::vector<Stage> stages = graph::fuse(lowered_);
  placeBuffers(stages);
  for (const Stage& stage : stages) {
    Instruction& first = lowered_.instructions[stage.instructions[0]];
    if (first.isJob) {
      stages_.emplace_back(std::in_place_type<FusedPass>, lowered_, stage, compiler_);
    } else {
      stages_.emplace_back(std::move(first));
    }
  }
  lowered_.instructions = std::vector<Instruction>();
}

/// Each result has an allocation of its own. The other buffers share the arena, from the stage that writes them to the
/// last that reads them.
void Executable::placeBuffers(const std::vector<Stage>& stages) {
  const std::vector<Buffer>& buffers = lowered_.buffers;
  places_.resize(buffers.size());
  allocations_.push_back({0});
  for (const Tensor& result : lowered_.results) {
    if (result.buffer == kNone) continue;
    places_[result.buffer].allocation = static_cast<int>(allocations_.size());
    allocations_.push_back({buffers[result.buffer].bytes});
  }
  std::vector<size_t> lastUse(buffers.size());
  for (size_t stage = 0; stage < stages.size(); ++stage) {
    for (const int buffer : stages[stage].stored) lastUse[buffer] = stage;
    for (const int index : stages[stage].instructions) {
      for (const Access& input : lowered_.instructions[index].inputs) {
        if (input.buffer() != kNone) lastUse[input.buffer()] = stage;
      }
    }
  }
  const std::vector<bool> lasting = lowered_.lasting();
  std::vector<std::vector<int>> freedAfter(stages.size());
  Arena arena;
  for (size_t stage = 0; stage < stages.size(); ++stage) {
    for (const int buffer : stages[stage].stored) {
      if (places_[buffer].allocation == 0) places_[buffer].offset = arena.take(buffers[buffer].bytes);
      if (!lasting[buffer]) freedAfter[lastUse[buffer]].push_back(buffer);
    }
    for (const int buffer : freedAfter[stage]) arena.giveBack(places_[buffer].offset, buffers[buffer].bytes);
  }
  allocations_[0].bytes = arena.size();
}

bool Executable::suits(const std::vector<NDArray>& sources) const {
  for (size_t i = 0; i < sources.size(); ++i) {
    const auto& [shape, device] = sourceLayouts_[i];
    if (!shape.describes(sources[i].shape()) || sources[i].device() != device) return false;
  }
  return true;
}

void Executable::allocate() {
  for (Allocation& allocation : allocations_) {
    if (allocation.memory.use_count() == 1) continue;
    allocation.memory = nullptr;
    const NDArray block = NDArray::uninitialized(ShapeInfo(DataType::UINT8, {allocation.bytes}), device_);
    allocation.memory = {std::make_shared<NDArray>(block), static_cast<std::byte*>(block.buffer())};
  }
  // Whoever let go of a result has finished with its memory.
  std::atomic_thread_fence(std::memory_order_acquire);
}

NDArray Executable::arrayOf(const Tensor& tensor, const std::vector<NDArray>& sources) const {
  const ShapeInfo shape = tensor.shape.unpacked();
  if (tensor.buffer == kNone) return NDArray::withoutData(shape);
  const Buffer& buffer = lowered_.buffers[tensor.buffer];
  if (buffer.source != kNone) return viewOf(sources[buffer.source], {tensor.offset, shape});
  if (buffer.constant != nullptr) return viewOf(*buffer.constant, {tensor.offset, shape});
  const auto [allocation, offset] = places_[tensor.buffer];
  const std::shared_ptr<std::byte>& memory = allocations_[allocation].memory;
  return {memory.get() + (offset + tensor.offset * sizeOf(shape.dataType())), shape, device_, memory};
}

void Executable::run(const Instruction& instruction, const std::vector<NDArray>& sources) const {
  InlineVector<NDArray, 5> arrays(instruction.inputs.size() + instruction.outputs.size());
  InlineVector<const NDArray*, 4> inputs(instruction.inputs.size());
  InlineVector<NDArray*, 2> outputs(instruction.outputs.size());
  for (const Access& input : instruction.inputs) inputs.emplace(&arrays.emplace(arrayOf(input.tensor, sources)));
  for (const Access& output : instruction.outputs)
    outputs.emplace(output.buffer() == kNone ? nullptr : &arrays.emplace(arrayOf(output.tensor, sources)));
  if (instruction.node == nullptr) return copyArray(*inputs[0], *outputs[0]);
  const Node& node = *instruction.node;
  graph_.naming(node, [&] {
    ops::execute({*node.op, inputs.items(), node.arguments, graph_.typedAsArrays(node)}, outputs.items());
  });
}

void Executable::run(const FusedPass& pass, const std::vector<NDArray>& sources) const {
  const size_t count = pass.inputs.size() + pass.outputs.size();
  InlineVector<NDArray, 8> arrays(count);
  InlineVector<PlanArray, 8> operands(count);
  for (const auto* side : {&pass.inputs, &pass.outputs}) {
    for (const FusedPass::Operand& operand : *side) {
      const NDArray& array = arrays.emplace(arrayOf(operand.tensor, sources));
      operands.emplace(PlanArray{&array, operand.via, operand.loopType, operand.divisor});
    }
  }
  const std::span all = operands.items();
  pass.job->run(
      Plan(ShapeInfo(DataType::BOOL, pass.domain), all.first(pass.inputs.size()), all.last(pass.outputs.size())));
}

/// Returns the results that the deferred nodes give.
std::vector<NDArray> Executable::runDeferred(const std::vector<NDArray>& sources) const {
  if (lowered_.deferred.empty()) return {};
  ArraysByValue given;
  for (const auto& [value, tensor] : lowered_.handedOver) given.emplace(value, arrayOf(tensor, sources));
  std::vector<int> wanted;
  for (size_t i = 0; i < graph_.results.size(); ++i) {
    if (lowered_.results[i].buffer == kNone) wanted.push_back(graph_.results[i]);
  }
  return interpret(graph_, lowered_.deferred, std::move(given), wanted, device_);
}

std::vector<NDArray> Executable::run(const std::vector<NDArray>& sources) {
  allocate();
  queueTogether(device_, [&] {
    for (const auto& stage : stages_) std::visit([&](const auto& work) { run(work, sources); }, stage);
  });
  const std::vector<NDArray> late = runDeferred(sources);
  auto next = late.begin();
  std::vector<NDArray> results;
  results.reserve(lowered_.results.size());
  for (const Tensor& result : lowered_.results)
    results.push_back(result.buffer == kNone ? *next++ : arrayOf(result, sources));
  return results;
}

}  // namespace sd::graph
