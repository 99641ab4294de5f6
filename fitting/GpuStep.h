// An optimiser's step over all its variables at once, on a GPU.
#pragma once

#include "fitting/Update.h"
#include "loops/kernels/Ruling.h"

namespace sd::fitting {

/// A variable that has a gradient in this step.
struct Moving {
  NDArray variable;
  NDArray gradient;
  Memory* memory;
};

class GpuStep {
 public:
  /// Whether all the arrays are on one GPU, in C order and apart, and each gradient has its variable's type.
  static bool suits(const NDArray& loss, const std::vector<Moving>& variables);

  /// The loss and the gradients may be the results of a run that is queued on this thread's own stream. The step waits
  /// once, for the ruling. If that objects, nothing has changed.
  Ruling run(const Rule& rule, const NDArray& loss, const std::vector<Moving>& variables);

 private:
  /// Has the ruling, and then the kernel's scratch memory.
  std::optional<NDArray> memory_;
};

}  // namespace sd::fitting
