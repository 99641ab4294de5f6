// Runs a composite op, or its gradient, through a prepared graph. One graph is kept for each op with its parameters and
// its inputs' types and ranks, so a call with extents that have come before is neither planned nor differentiated
// again.
#pragma once

#include "ops/OpDefinition.h"

namespace sd::graph {

/// The op's first output.
NDArray evaluatePrepared(const ops::OpDefinition& op, ListView<const NDArray*> inputs,
                         const ops::Parameters& parameters);

/// The gradients of the first `count` inputs. Refuses an upstream gradient that lacks that output's extents.
std::vector<NDArray> evaluatePreparedGradients(const ops::OpDefinition& op, ListView<const NDArray*> inputs,
                                               const ops::Parameters& parameters, const NDArray& upstream, int count);

}  // namespace sd::graph
