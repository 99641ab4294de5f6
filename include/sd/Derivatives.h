#pragma once

#include <vector>

#include "sd/Export.h"
#include "sd/ListView.h"

namespace sd {

/// Derivatives of the sum of a value's elements, as values that can be differentiated again. Tracked arrays and graph
/// variables share them. They leave the tape as it is.
template <class Self>
class SD_EXPORT Derivatives {
 public:
  static constexpr Long kMaxHessianSize = 1024;

  /// The gradient along x, which has x's type and shape.
  Self differentiate(const Self& x) const;
  /// The gradient along each, from one backward pass.
  std::vector<Self> differentiate(ListView<Self> xs) const;
  /// The Hessian along x, times a vector of x's shape. It costs about two gradients.
  Self hessianTimes(const Self& x, const Self& vector) const;
  /// The matrix [n, n] over x's n elements, in C order.
  Self hessian(const Self& x) const;
};

}  // namespace sd
