// Which rows count in a fit, and by how much.
#pragma once

#include "fitting/Objective.h"

namespace sd::fitting {

/// Takes the formula's last term as the weights of the others. With `squared`, these are residuals, and get the
/// weights' roots. Returns a formula for the number of weights that are negative or not finite.
Formula weigh(Formula& formula, bool squared);

/// The number of the result's elements, less those that a weight or a mask of 0 leaves out.
double observationCount(const Formula& formula, Objective& objective);

/// Refuses data that has arrays, but no elements in any.
void requireRows(const Formula& formula, const Data& data);

}  // namespace sd::fitting
