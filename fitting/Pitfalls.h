// Formulas that run, and would give a wrong answer with no warning.
#pragma once

#include "fitting/Objective.h"

namespace sd::fitting {

/// By how much a negative log-likelihood must be multiplied: by the number of its terms if it is their mean, and else
/// by 1. Refuses a mean with another factor, or beside a sum over the data. There is no scale for a sum that is divided
/// by its count, since that divisor could also be a variance.
std::optional<double> likelihoodScale(const Formula& loss, Objective& objective);

/// Refuses residuals that are a column less a vector, which compares each prediction with all the targets.
void requireOneResidualEach(const Formula& residuals, Objective& objective);

}  // namespace sd::fitting
