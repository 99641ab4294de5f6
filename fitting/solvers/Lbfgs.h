#pragma once

#include "fitting/solvers/Problem.h"

namespace sd::fitting {

/// Limited-memory BFGS. Wherever it stops making progress it takes Newton's step, so that neither bad scaling nor a
/// saddle passes for a minimum. With `factorsHessian` that step comes from the whole matrix, and otherwise from
/// conjugate gradients.
Minimum lbfgs(const Loss& loss, const Search& search, bool factorsHessian);

}  // namespace sd::fitting
