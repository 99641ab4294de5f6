// What a Hessian's products tell, where the matrix itself would be too large or too dear.
#pragma once

#include "fitting/solvers/Problem.h"

namespace sd::fitting {

/// About the roots of the diagonal's absolute values: the scales under which each row has a length near 1.
Vector scalesOf(const LinearMap& hessian, Eigen::Index size);

struct NewtonStep {
  Vector step;
  /// Whether the residual came within the tolerance.
  bool isSolved = false;
  /// An axis along which the Hessian is -1, if one was met.
  std::optional<Vector> negativeAxis = {};
};

/// Solves H step = -gradient by conjugate gradients, as far as H is positive. `tolerance` is a share of the gradient.
NewtonStep conjugateGradients(const LinearMap& hessian, const Vector& scales, const Vector& gradient, Long mostProducts,
                              double tolerance, const Precision& precision);

/// An axis along which the Hessian is -1, if a short search finds one.
std::optional<Vector> negativeAxisOf(const LinearMap& hessian, const Vector& scales, const Precision& precision);

}  // namespace sd::fitting
