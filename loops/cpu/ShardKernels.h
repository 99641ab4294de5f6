#pragma once

#include <span>

#include "loops/cpu/elementwise/UnpackedLoop.h"
#include "loops/kernels/DenseRows.h"
#include "loops/kernels/Functor.h"

namespace sd::cpu {

/// A row functor's loops, which take the rows from `first` up to `end`.
struct RowKernels {
  void (*runPart)(const DenseRows& rows, Long part, Long first, Long end);
  void (*mergeParts)(const DenseRows& rows, Long first, Long end);
};

struct FunctorLoops {
  FunctorTraits traits;
  Kernels kernels = {};
  PerDataType<UnpackedLoop> unpackedLoops = {};
  PerDataType<RowKernels> rowKernels = {};
};

/// The loops of a shard's functors, for this machine's instruction set.
template <FunctorShard Shard>
std::span<const FunctorLoops> loopsOfShard();

const FunctorLoops& loopsOf(FunctorId id);

}  // namespace sd::cpu
