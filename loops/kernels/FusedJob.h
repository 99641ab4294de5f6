// Several elementwise functors over one shape, as straight-line code for a back end to compile.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "loops/kernels/LoopNest.h"

namespace sd {

struct FusedJob {
  static constexpr int kUnused = -1;

  /// It is written once: by a step, or by loading the plan's input of that number. It may be stored to a plan's output.
  struct Register {
    DataType type;
    int input = kUnused;
    int output = kUnused;
  };

  /// Without a functor, it casts its input to its output.
  struct Step {
    std::optional<FunctorId> functor = {};
    bool gradients = false;
    Attributes attributes = {};
    int inputCount = 1;
    std::array<int, kMaxInputs> inputs = {};
    std::array<int, kMaxOutputs> outputs = {kUnused, kUnused};
  };

  std::vector<Register> registers;
  std::vector<Step> steps;
  int inputCount = 0;
  int outputCount = 0;
};

class CompiledJob {
 public:
  CompiledJob() = default;
  CompiledJob(const CompiledJob&) = delete;
  CompiledJob& operator=(const CompiledJob&) = delete;
  virtual ~CompiledJob() = default;

  /// The plan is not empty. No output overlaps anything, but that the last step may replace an input.
  virtual void run(const LoopNest& plan) const = 0;
};

/// A back end's compiler of fused jobs.
using FusedCompiler = std::unique_ptr<CompiledJob> (*)(const FusedJob& job);

}  // namespace sd
