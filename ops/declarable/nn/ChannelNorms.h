#pragma once

#include "ops/formulas/Expression.h"

namespace sd::ops {

/// The outputs of batchnorm_training, from the inputs and parameters of batchnorm.
std::vector<Expression> normalizeByBatch(ListView<Expression> inputs, const schema::BatchNorm& p);

/// How many of x's elements go into each element of a statistic, in that type.
Expression samplesOf(const Expression& x, const Expression& statistic, DataType type);

/// Bessel's correction of a variance over `count` samples. That of one sample stays as it is.
Expression correctedVariance(const Expression& variance, const Expression& count);

/// The local response norm as TensorFlow and ND4J have it: the channels are last, the window reaches `radius` channels
/// each way, and alpha multiplies the sum of the squares.
Expression responseNormByRadius(const Expression& x, Long radius, double alpha, double beta, double bias);

}  // namespace sd::ops
