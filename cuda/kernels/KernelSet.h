#pragma once

#include <array>

#include "cuda/kernels/Launch.h"
#include "loops/KernelTable.h"

namespace sd::cuda {

/// Queues a kernel on the call's stream.
using Launcher = void (*)(const Launch& launch);

/// One functor's kernels, by compute type.
struct KernelSet {
  bool built = false;
  /// Whether they are another functor's, which takes the two operands the other way round.
  bool swapsOperands = false;
  PerDataType<Launcher> forward = {};
  /// For dx, for dy, and for both.
  std::array<PerDataType<Launcher>, 3> gradients = {};
};

/// A set for each row of the op list, and then the one that copies and sums.
using KernelSets = std::array<KernelSet, kRowCount + 1>;
inline constexpr int kCopyRow = kRowCount;

/// The kernels are compiled in SD_KERNEL_PARTS parts, side by side. A part leaves the others' sets unbuilt.
template <int Part>
const KernelSets& kernelsOfPart();

}  // namespace sd::cuda
