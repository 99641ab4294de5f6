#include "graph/runtime/Executable.h"

#include <chrono>

#include "graph/runtime/Interpreter.h"
#include "loops/kernels/Backend.h"
#include "loops/program/Arena.h"
#include "loops/program/Epilogues.h"

namespace sd::graph {
namespace {

std::string labelOf(const CompiledStage& stage) {
  std::vector<std::string_view> names;
  std::string label;
  for (const Node* node : stage.nodes) {
    const std::string_view name = node == nullptr ? std::string_view("copy") : node->op->name();
    if (std::ranges::count(names, name) == 0) (label += label.empty() ? "" : " + ") += names.emplace_back(name);
  }
  return label;
}

}  // namespace

Executable::Executable(const Subgraph& graph, const Sources& sources, bool fuse)
    : graph_(graph),
      device_(graph.deviceOf(sources)),
      compiler_(fuse ? backendFor(device_).fusedCompiler() : nullptr),
      lowered_(graph, sources, device_, compiler_ != nullptr) {
  sourceLayouts_.reserve(sources.size());
  for (const Source& source : sources)
    sourceLayouts_.emplace_back(PackedShape(source.array.shape()), source.array.device());
  attachEpilogues(lowered_);
  const std::vector<Stage> stages = graph::fuse(lowered_);
  placeBuffers(stages);
  for (const Stage& stage : stages) stages_.push_back(compile(graph, lowered_, stage, compiler_));
  lowered_.instructions = std::vector<Instruction>();
}

/// Each result has a block of its own. The other buffers share the arena, from the stage that writes them to the
/// last that reads them.
void Executable::placeBuffers(const std::vector<Stage>& stages) {
  const std::vector<Buffer>& buffers = lowered_.buffers;
  places_.resize(buffers.size());
  blockSizes_.push_back(0);
  for (const Tensor& result : lowered_.results) {
    if (result.buffer == kNone) continue;
    places_[result.buffer].block = static_cast<int>(blockSizes_.size());
    blockSizes_.push_back(buffers[result.buffer].bytes);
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
      if (places_[buffer].block == 0) places_[buffer].offset = arena.take(buffers[buffer].bytes);
      if (!lasting[buffer]) freedAfter[lastUse[buffer]].push_back(buffer);
    }
    for (const int buffer : freedAfter[stage]) arena.giveBack(places_[buffer].offset, buffers[buffer].bytes);
  }
  blockSizes_[0] = arena.size();
}

bool Executable::suits(const Sources& sources) const {
  for (size_t i = 0; i < sources.size(); ++i) {
    const auto& [shape, device] = sourceLayouts_[i];
    if (!shape.describes(sources[i].array.shape()) || sources[i].array.device() != device) return false;
  }
  return true;
}

/// Returns the results that the deferred nodes give.
std::vector<NDArray> Executable::runDeferred(const Bindings& bindings, Seconds* profile) const {
  if (lowered_.deferred.empty()) return {};
  ArraysByValue given;
  for (const auto& [value, tensor] : lowered_.handedOver) given.emplace(value, bindings.arrayOf(tensor, true));
  std::vector<int> wanted;
  for (size_t i = 0; i < graph_.results.size(); ++i) {
    if (lowered_.results[i].buffer == kNone) wanted.push_back(graph_.results[i]);
  }
  return interpret(graph_, lowered_.deferred, std::move(given), wanted, device_,
                   [&](const Node& node, Long nanoseconds) {
                     if (profile != nullptr) (*profile)[node.op->name()] += static_cast<double>(nanoseconds) * 1e-9;
                   });
}

std::vector<NDArray> Executable::run(const Sources& sources, Workspace& workspace, Seconds* profile) const {
  workspace.provide(blockSizes_, device_);
  const Bindings bindings{lowered_.buffers, places_, sources, workspace, device_};
  if (profile == nullptr) {
    for (const auto& stage : stages_) stage->run(bindings);
  } else {
    for (const auto& stage : stages_) {
      const auto start = std::chrono::steady_clock::now();
      stage->run(bindings);
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
      (*profile)[labelOf(*stage)] += time.count();
    }
  }
  const std::vector<NDArray> late = runDeferred(bindings, profile);
  auto next = late.begin();
  std::vector<NDArray> results;
  results.reserve(lowered_.results.size());
  for (const Tensor& result : lowered_.results)
    results.push_back(result.buffer == kNone ? *next++ : bindings.arrayOf(result, true));
  return results;
}

}  // namespace sd::graph
