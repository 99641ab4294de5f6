// One variable's part in an optimiser's step.
#pragma once

#include "loops/kernels/UpdateRules.h"
#include "sd/Optimizer.h"

namespace sd::fitting {

/// What an optimiser remembers of a variable.
struct Memory {
  /// In the compute type: SGD's velocity; or Adam's mean and mean square. There are none before the first step.
  std::vector<NDArray> moments;
  Long steps = 0;
  bool frozen = false;
  /// For a 16-bit float: its value in float32, in which steps add up that are too small to change it.
  std::optional<NDArray> master = {};
};

void requireValid(const Rule& rule);

size_t momentCount(const Rule& rule);

/// The rule's numbers at a variable's next step.
UpdateRule updateRuleOf(const Rule& rule, const Memory& memory);

/// The largest norm of a gradient that the rule can take. Adam squares it.
double normLimitOf(const Rule& rule, DataType type);

/// All that `run` needs, obtained before anything is written.
class Update {
 public:
  /// With `ownsGradient`, it may overwrite that.
  Update(const Rule& rule, NDArray variable, NDArray gradient, bool ownsGradient, Memory& memory);

  /// One pass over the arrays. The gradient counts `share` times.
  void run(double share);

 private:
  const Rule& rule_;
  NDArray variable_;
  /// What the step is subtracted from: the variable, or its master copy.
  NDArray target_;
  NDArray gradient_;
  NDArray step_;
  Memory& memory_;
};

}  // namespace sd::fitting
