// Runs a legacy op on arrays. Each family only lines its operands up; the kernels are the built-in ops'.
#pragma once

#include "ops/nd4j/ArrayCall.h"
#include "ops/nd4j/Numbers.h"

namespace sd::ops::nd4j {

/// A call has one output. Its T arguments are ND4J's extra arguments, and its I arguments are the dimensions.
///
///     transforms   x
///     scalar       x and the scalar; or with dimensions, x and a scalar for each slice along them
///     pairwise     x and y. For logic, T argument 0 is the value that stands for false
///     broadcast    x and y, the smaller of which spans the dimensions
///     reductions   x. B argument 0 says whether a variance is corrected
///     Reduce3      x, and y of the same length or of one slice's
///     AllPairs     x and y, whose slices have one length. The output has a row for each slice of x
///     random       as many of x and y as the distribution reads, and the stream. An input y that is the output is none
///
/// The output may differ from the result in its axes of extent 1. A refused call has written nothing.
void executeNumbered(Number number, const ArrayCall& call);

/// For a number of two operands. If `falseValue` is not null, logic takes it for false in place of 0.
void executeBinary(Number number, NDArray x, NDArray y, NDArray& z, ListView<Long> dimensions,
                   const NDArray* falseValue);

/// A view of the array under extents that differ from its own only in axes of extent 1. Refuses any others.
NDArray withUnitAxesOf(const NDArray& array, ListView<Long> extents);

/// CompareAndSet has a bound, a new value, a tolerance and a mode. If it sets what is past the bound to the bound, as
/// DL4J's losses do, these are the limits of that clip.
std::optional<schema::Clip> boundsOfCompareAndSet(const Arguments& arguments);

}  // namespace sd::ops::nd4j
