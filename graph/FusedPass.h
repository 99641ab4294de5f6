#pragma once

#include "graph/Fusion.h"
#include "loops/cpu/BlockProgram.h"

namespace sd::graph {

/// A stage of fusable instructions, as a program over blocks and the arrays that it reads and writes.
struct FusedPass {
  struct Operand : Use {
    DataType loopType;
    double divisor = 1;
  };

  FusedPass(const Listing& listing, const Stage& stage);

  Extents domain;
  std::vector<Operand> inputs;
  std::vector<Operand> outputs;
  cpu::BlockProgram program;
};

}  // namespace sd::graph
