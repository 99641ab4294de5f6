// What a plan runs, one after another.
#pragma once

#include "graph/runtime/Bindings.h"
#include "loops/kernels/FusedJob.h"
#include "loops/program/Fusion.h"

namespace sd::graph {

class CompiledStage {
 public:
  CompiledStage() = default;
  CompiledStage(const CompiledStage&) = delete;
  CompiledStage& operator=(const CompiledStage&) = delete;
  virtual ~CompiledStage() = default;

  virtual void run(const Bindings& bindings) const = 0;

  /// The nodes whose work it does. A copy's is null.
  std::vector<const Node*> nodes;
};

/// It may take the stage's instructions out of the graph.
std::unique_ptr<CompiledStage> compile(const Model& model, LoweredGraph& graph, const Stage& stage,
                                       FusedCompiler compiler);

}  // namespace sd::graph
