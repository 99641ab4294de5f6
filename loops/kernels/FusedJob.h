// The kernel of several elementwise functors over one domain, as straight-line code for a back end to compile.
#pragma once

#include <optional>
#include <vector>

#include "loops/kernels/Functor.h"
#include "loops/kernels/Kernel.h"

namespace sd {

/// No output overlaps anything, but that the last step may replace an input.
struct FusedJob {
  static constexpr std::string_view kName = "fused";
  static constexpr int kUnused = -1;

  /// How an operand's values reach or leave its register, as in Elementwise.
  struct Conversion {
    DataType via;
    DataType loopType;
    double divisor = 1;
  };

  /// A register is written once: by a step, or by loading the input of that number. It may be stored to an output.
  struct Register {
    DataType type;
    int input = kUnused;
    int output = kUnused;
  };

  /// A call of a functor on registers. Without a functor, a step casts its input to its output.
  struct Step {
    std::optional<FunctorId> functor = {};
    bool gradients = false;
    Attributes attributes = {};
    int inputCount = 1;
    std::array<int, kMaxInputs> inputs = {};
    std::array<int, kMaxOutputs> outputs = {kUnused, kUnused};
  };

  std::vector<Conversion> inputs;
  std::vector<Conversion> outputs;
  std::vector<Register> registers;
  std::vector<Step> steps;

  static Need needOf(int /*operand*/) { return {.layout = Layout::Any}; }
};

}  // namespace sd
