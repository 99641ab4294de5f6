// Ops that run along axes. Table.inc explains the rows.

// Reductions

// No axes means all. A corrected variance divides by n - 1. The result type is for integers and positions.
SD_SCHEMA(Reduction, (Integers, axes), (bool, keepDims, false), (bool, corrected, false),
          (DataType, resultType, DataType::INHERIT))
SD_OP(reduce_sum, Sum, Reduction)
SD_METHOD(sum, reduce_sum, "The sum over the given axes, or over all. Integers and bools widen to 64 bits.",
          (Optional, axes), (Optional, keepDims), (Widened, resultType))
SD_OP(reduce_mean, Mean, Reduction)
SD_METHOD(mean, reduce_mean, "The mean over the given axes, or over all.", (Optional, axes), (Optional, keepDims))
SD_OP(reduce_max, Reduction, Reduction, .functor = "Max", .dx = SD_DERIVATIVE(sharedAmongTies(x, z, g, total)))
SD_METHOD(max, reduce_max, "The largest over the given axes, or over all. NaN wins.", (Optional, axes),
          (Optional, keepDims))
SD_OP(reduce_min, Reduction, Reduction, .functor = "Min", .dx = SD_DERIVATIVE(sharedAmongTies(x, z, g, total)))
SD_METHOD(min, reduce_min, "The smallest over the given axes, or over all. NaN wins.", (Optional, axes),
          (Optional, keepDims))
SD_OP(argmax, Reduction, Reduction, .functor = "ArgMax")
SD_METHOD(argMax, argmax, "Where the first NaN, or else the first largest, is in C order over those axes.",
          (Optional, axes), (Optional, keepDims))
SD_OP(argmin, Reduction, Reduction, .functor = "ArgMin")
SD_METHOD(argMin, argmin, "Where the first NaN, or else the first smallest, is in C order over those axes.",
          (Optional, axes), (Optional, keepDims))
SD_OP(reduce_prod, Reduction, Reduction, .functor = "Product",
      .dx = SD_DERIVATIVE(weighted(g, alongAxes(BuiltIn::product_of_others, x))))
SD_METHOD(prod, reduce_prod, "The product over the given axes, or over all. Integers widen to 64 bits.",
          (Optional, axes), (Optional, keepDims), (Widened, resultType))
SD_OP(reduce_norm1, Reduction, Reduction, .functor = "Norm1", .dx = SD_DERIVATIVE(weighted(g, x.sign())))
SD_METHOD(norm1, reduce_norm1, "The sum of the absolute values over the given axes, or over all.", (Optional, axes),
          (Optional, keepDims))
SD_OP(reduce_norm2, Reduction, Reduction, .functor = "Norm2", .float64Functor = "RangedNorm2",
      .dx = SD_DERIVATIVE(weighted(g, call(BuiltIn::divide_no_nan, {x, z}))))
SD_METHOD(norm2, reduce_norm2, "The Euclidean norm over the given axes, or over all.", (Optional, axes),
          (Optional, keepDims))
SD_OP(reduce_sqnorm, Reduction, Reduction, .functor = "SquaredNorm", .dx = SD_DERIVATIVE(weighted(g, x) * 2))
SD_METHOD(squaredNorm, reduce_sqnorm, "The sum of the squares over the given axes, or over all.", (Optional, axes),
          (Optional, keepDims))
SD_OP(reduce_variance, Reduction, Reduction, .functor = "Variance",
      .dx = SD_DERIVATIVE(weighted(g, deviationShare(at)) * 2))
SD_METHOD(variance, reduce_variance, "The variance over the given axes. If corrected, it divides by n - 1.",
          (Optional, axes), (Optional, keepDims), (Optional, corrected))
SD_OP(reduce_stdev, Reduction, Reduction, .functor = "StandardDeviation", .float64Functor = "RangedStandardDeviation",
      .dx = SD_DERIVATIVE(weighted(g, call(BuiltIn::divide_no_nan, {deviationShare(at), z}))))
SD_METHOD(stdev, reduce_stdev, "The square root of the variance.", (Optional, axes), (Optional, keepDims),
          (Optional, corrected))
SD_OP(reduce_logsumexp, Reduction, Reduction, .functor = "LogSumExp",
      .dx = SD_DERIVATIVE(weighted(g, shareOfExponentials(at))))
SD_METHOD(logSumExp, reduce_logsumexp, "The logarithm of the sum of exp(x) over the given axes.", (Optional, axes),
          (Optional, keepDims))
SD_OP(all, Reduction, Reduction, .functor = "All")
SD_METHOD(all, all, "Whether no element is 0, over the given axes or over all.", (Optional, axes), (Optional, keepDims))
SD_OP(any, Reduction, Reduction, .functor = "Any")
SD_METHOD(any, any, "Whether some element is not 0, over the given axes or over all.", (Optional, axes),
          (Optional, keepDims))

// Rows

SD_SCHEMA(Softmax, (Long, axis, -1))
SD_OP(softmax, Softmax, Softmax, .functor = "Softmax",
      .dx = SD_DERIVATIVE(z * (select(z == 0, 0, g) - total(z * select(z == 0, 0, g)))))
SD_METHOD(softmax, softmax, "exp(x) over its sum along the axis, or along the last.", (Optional, axis))
SD_OP(log_softmax, Softmax, Softmax, .functor = "LogSoftmax", .dx = SD_DERIVATIVE(g - z.exp() * total(g)))
SD_METHOD(logSoftmax, log_softmax, "The logarithm of the softmax, with all its digits in the tails.", (Optional, axis))
// No axes means all. Epsilon is added to the mean square. With channelsFirst, a weight that is a vector runs along axis
// 1.
SD_SCHEMA(Norm, (Integers, axes), (double, epsilon, 0), (bool, channelsFirst, false))
SD_OP(standardize, Standardize, Norm, .functor = "Standardized")
SD_METHOD(standardize, standardize, "With mean 0 and variance 1 over the given axes, or over all.", (Optional, axes))
SD_OP(layer_norm, LayerNorm, Norm, .functor = "Standardized")
SD_METHOD(layerNorm, layer_norm, "Standardised along the last axis, times the gain, plus the bias.", (Array, gain),
          (Array, bias), (Required, epsilon), (Fixed, axes, -1))
SD_OP(rms_norm, RmsNorm, Norm, .functor = "RmsNormalized")
SD_METHOD(rmsNorm, rms_norm, "Over its root mean square along the last axis, times the gain.", (Array, gain),
          (Required, epsilon), (Fixed, axes, -1))
SD_SCHEMA(Scan, (bool, exclusive, false), (bool, fromEnd, false), (Integers, axes),
          (DataType, resultType, DataType::INHERIT))
SD_OP(cumsum, CumulativeSum, Scan, .functor = "CumulativeSum")
SD_METHOD(cumsum, cumsum, "The running sums along the axis. Integers widen to 64 bits.", (One, axis, axes),
          (Optional, exclusive), (Optional, fromEnd), (Widened, resultType))
SD_OP(cumprod, CumulativeProduct, Scan, .functor = "CumulativeProduct")
SD_METHOD(cumprod, cumprod, "The running products along the axis. Integers widen to 64 bits.", (One, axis, axes),
          (Optional, exclusive), (Optional, fromEnd), (Widened, resultType))

// What only gradients emit

SD_OP(product_of_others, ProductOfOthers, Reduction, .functor = "ProductOfOthers", .listed = false)
SD_OP(standardize_dx, StandardizeDx, Norm, .functor = "StandardizedGradient", .listed = false)
SD_OP(rms_norm_dx, RmsNormDx, Norm, .functor = "RmsNormalizedGradient", .listed = false)
