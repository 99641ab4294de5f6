#pragma once

#include "graph/Fusion.h"
#include "loops/FusedJob.h"

namespace sd::graph {

/// A stage of jobs as one, and the tensors that it reads and writes.
struct FusedPass {
  struct Operand : Access {
    DataType loopType;
    double divisor = 1;
  };

  FusedPass(const LoweredGraph& graph, const Stage& stage, FusedCompiler compile);

  Extents domain;
  std::vector<Operand> inputs;
  std::vector<Operand> outputs;
  std::unique_ptr<CompiledJob> job;
};

}  // namespace sd::graph
