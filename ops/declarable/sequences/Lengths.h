// The lengths of the sequences in a batch.
#pragma once

#include "loops/kernels/RangeCheck.h"
#include "ops/OpDefinition.h"

namespace sd::ops {

inline void requireLengthsFor(Long batch, const PartialShape& lengths) {
  if (!isInteger(lengths.type)) refuseWith(ND4J_STATUS_VALIDATION, "the lengths are integers, not ", lengths.type);
  if (lengths.rank() > 0) requireShape(lengths, PartialShape(lengths.type, {batch}), "the list of lengths");
}

inline void requireLengthsWithin(Long steps, Lowering& lowering, const Tensor& lengths) {
  requireWithin(lowering, lengths, {0, static_cast<double>(steps)}, [steps](const NDArray& outlier) {
    refuse("a length must be from 0 to ", steps, ", not ", outlier.e<double>(0));
  });
}

}  // namespace sd::ops
