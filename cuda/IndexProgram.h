// Work that has a thread for each index, around a sort where it needs one. Each queues it on the call's stream.
#pragma once

#include "loops/kernels/IndexedRows.h"
#include "loops/kernels/SlidingWindows.h"
#include "sd/NDArray.h"

namespace sd::cuda {

void launchIndexed(const IndexedRows& rows, Device device);

void launchPooling(const Pooling& pooling);
void launchFolding(const Folding& folding);

/// As Backend::selectRank.
void launchSelection(const NDArray& rows, Long rank, const NDArray& selected);

}  // namespace sd::cuda
