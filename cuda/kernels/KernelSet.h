#pragma once

#include <array>

#include "cuda/kernels/Launch.h"
#include "cuda/kernels/RowLaunch.h"
#include "loops/kernels/Functor.h"

namespace sd::cuda {

/// Queues a kernel on the call's stream.
using Launcher = void (*)(const Launch& launch);
using RowLauncher = void (*)(const RowLaunch& launch);

/// One functor's kernels, by compute type.
struct KernelSet {
  /// Whether they are another functor's, which takes the two operands the other way round.
  bool swapsOperands = false;
  PerDataType<Launcher> forward = {};
  /// For dx, for dy, and for both.
  std::array<PerDataType<Launcher>, 3> gradients = {};
  PerDataType<RowLauncher> runParts = {};
  PerDataType<RowLauncher> runHeldRows = {};
  PerDataType<RowLauncher> mergeParts = {};
};

/// A set for each of the shard's functors.
template <FunctorShard Shard>
const KernelSet* kernelsOfShard();

const KernelSet& kernelSetOf(FunctorId functor);

}  // namespace sd::cuda
