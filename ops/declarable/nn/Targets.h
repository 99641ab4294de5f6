// The checks of a loss's targets. A wrong label gives an ordinary number, so nothing later would notice it.
#pragma once

#include <optional>

#include "sd/NDArray.h"

namespace sd::ops {

/// The smallest target if it is below `low`, or else the largest if it is above `high`. NaN is passed over, since it
/// shows in the loss.
std::optional<double> targetOutside(const NDArray& targets, double low, double high);

/// Refuses a target that lies outside 0 to 1 by more than rounding.
void requireProbabilities(const NDArray& targets);

}  // namespace sd::ops
