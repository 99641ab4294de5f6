// Runs kernels over arrays with broadcasting, casts, threads and gradient sums.
#pragma once

#include "sd/InnerLoops.h"
#include "sd/NDArray.h"

namespace sd {

/// The dense shape and the type of `op(x, y)`.
SD_EXPORT ShapeInfo broadcastResult(const ShapeInfo& x, const ShapeInfo& y, ResultType rule = ResultType::Promoted);

/// z = op(x, y). z has the broadcast shape and any type, and may overlap x and y in any way.
SD_EXPORT void applyBroadcast(const Kernels& kernels, const NDArray& x, const NDArray& y, NDArray& z);

/// The gradients of op(x, y) under the upstream gradient g, each summed to its operand's shape. Either may be null.
SD_EXPORT void applyBroadcastGradients(const Kernels& kernels, const NDArray& x, const NDArray& y, const NDArray& g,
                                       NDArray* dx, NDArray* dy);

}  // namespace sd
