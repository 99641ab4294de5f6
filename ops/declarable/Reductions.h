// How reduce_sum, reduce_mean and their gradients read their arguments and add up.
#pragma once

#include "loops/Job.h"
#include "ops/declarable/ReducedAxes.h"
#include "sd/Context.h"

namespace sd::ops {

/// The axes come from input `axesInput` if the call has it, else from the I arguments.
ReducedAxes axesOf(const graph::Context& block, int axesInput);

bool keepsDims(const Arguments& arguments);

/// A copy that adds up in float64, or for an integer sum in 64 bits, and then divides.
Job sumJob(const NDArray& source, const NDArray& target, bool asFloats, Long divisor);

}  // namespace sd::ops
