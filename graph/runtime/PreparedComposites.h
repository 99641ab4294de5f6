#pragma once

#include "ops/OpDefinition.h"

namespace sd::graph {

/// Runs a composite op through a prepared graph. One graph is kept for each op with its parameters and its inputs'
/// shapes, so a call that has come before is neither traced nor planned again.
std::vector<NDArray> evaluatePrepared(const ops::OpDefinition& op, ListView<const NDArray*> inputs,
                                      const ops::Parameters& parameters);

}  // namespace sd::graph
