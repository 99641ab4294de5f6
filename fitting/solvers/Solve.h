// The solvers, joined with the checks that make Converged mean a minimum.
#pragma once

#include "fitting/solvers/LevenbergMarquardt.h"

namespace sd::fitting {

/// By L-BFGS. With `needsInverse`, the result's firmness has the Hessian's inverse at any size.
Minimum solveLoss(const Loss& loss, const Search& search, bool needsInverse);

/// By Levenberg and Marquardt's method. `loss` is the same sum of squares.
Minimum solveSquares(const SumOfSquares& squares, const Loss& loss, const Search& search);

}  // namespace sd::fitting
