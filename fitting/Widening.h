// A fit computes in float64, whatever the types of its data and variables.
#pragma once

#include "fitting/Data.h"
#include "fitting/Formula.h"

namespace sd::fitting {

/// A float array in float64, and any other as it is.
NDArray inFloat64(const NDArray& array);

/// Makes all floats float64, but for what a user's op takes and gives. The placeholders then take the data at hand as
/// `inFloat64` gives it, and data in batches as it comes.
void widen(Formula& formula, const Data& data);

/// The distance from 1 to the next number of a float type.
double epsilonOf(DataType type);

}  // namespace sd::fitting
