#pragma once

#include <span>

#include "loops/DenseRows.h"
#include "loops/Functor.h"
#include "loops/cpu/UnpackedLoop.h"

namespace sd::cpu {

/// They take the rows from `first` up to `end`.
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

/// The loops of a family's functors, for this machine's instruction set.
template <FunctorFamily Family>
std::span<const FunctorLoops> loopsOfFamily();

const FunctorLoops& loopsOf(FunctorId id);

}  // namespace sd::cpu
