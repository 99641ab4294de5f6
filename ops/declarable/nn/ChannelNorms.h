#pragma once

#include "ops/formulas/Expression.h"

namespace sd::ops {

/// The outputs of batchnorm_training, from the inputs and parameters of batchnorm.
std::vector<Expression> normalizeByBatch(ListView<Expression> inputs, const schema::BatchNorm& p);

}  // namespace sd::ops
