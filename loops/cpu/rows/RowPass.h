// Shares rows among the CPU's threads.
#pragma once

#include "loops/kernels/DenseRows.h"
#include "loops/kernels/Functor.h"

namespace sd::cpu {

/// As Backend::run.
void runRows(FunctorId functor, DataType computeType, DenseRows rows);

/// As Backend::selectRank.
void selectRank(const void* rows, DataType type, Long count, Long length, Long rank, void* selected);

}  // namespace sd::cpu
