// Checks on an input's smallest and largest element. A wrong label gives an ordinary number, so nothing later would
// notice it.
#pragma once

#include "loops/kernels/Lowering.h"

namespace sd::ops {

/// Calls `refuseIfWrong(smallest, largest)` before the op's later kernels run, unless the tensor is empty. NaN is
/// passed over, since it shows in the result.
void checkExtremes(Lowering& lowering, const Tensor& tensor, std::function<void(double, double)> refuseIfWrong);

/// Refuses a target that lies outside 0 to 1 by more than rounding.
void checkProbabilities(Lowering& lowering, const Tensor& targets);

}  // namespace sd::ops
