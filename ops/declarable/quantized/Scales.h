// Scales and zero points, as arrays that broadcast against what they belong to.
#pragma once

#include "ops/formulas/ShapeWords.h"

namespace sd::ops {

/// For a tensor, an axis or blocks. `what` names it in a refusal.
Expression alignedScale(const Expression& scale, const Expression& x, const schema::Quantization& p, const char* what);

/// For a factor of a product. A vector has an element for each row of the left one, or for each column of the right.
inline Expression alignedToFactor(const Expression& scale, bool isLeft) {
  const PartialShape shape = scale.shape();
  if (shape.ranked && shape.length() == 1) return shape.rank() == 0 ? scale : scale.reshape({});
  return isLeft && shape.ranked && shape.rank() == 1 ? scale.expandDims(-1) : scale;
}

inline void requireBytes(ListView<PartialShape> arrays) {
  for (const PartialShape& array : arrays) {
    if (!isByte(array.type)) refuseWith(ND4J_STATUS_VALIDATION, "it takes int8 or uint8, not ", array.type);
  }
}

}  // namespace sd::ops
