#pragma once

#include "graph/runtime/Box.h"
#include "loops/kernels/FusedJob.h"

namespace sd::graph {

/// Elementwise jobs over one domain as one, and the tensors that it reads and writes.
struct FusedPass {
  struct Operand : Access {
    DataType loopType;
    double divisor = 1;
  };

  /// Of the buffers that they compute, only the `stored` ones go to memory.
  FusedPass(ListView<const Instruction*> jobs, ListView<int> stored, FusedCompiler compile);

  void run(const Box& box, const Bindings& bindings) const;

  Extents domain;
  std::vector<Operand> inputs;
  std::vector<Operand> outputs;
  std::unique_ptr<CompiledJob> job;
};

}  // namespace sd::graph
