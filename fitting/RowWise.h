#pragma once

#include "sd/Graph.h"

namespace sd::fitting {

/// Refuses an output whose part for one row depends on the other rows of a batch, on their number, or on the row's
/// position. Each node is checked by itself, so the sample's values cannot hide that.
void requireRowWise(const graph::Variable& output, const graph::NamedArrays& sample);

}  // namespace sd::fitting
