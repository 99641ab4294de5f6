// Activations and losses. Table.inc explains the rows.

// Activations

SD_SCHEMA(Cutoff, (double, cutoff, 0))
SD_OP(relu, Elementwise, Cutoff, .functor = "Relu", .dx = SD_DERIVATIVE(select(x > t[0], g, 0)))
SD_METHOD(relu, relu, "x, and 0 where it is negative.")
SD_OP(relu6, Elementwise, Cutoff, .functor = "Relu6", .dx = SD_DERIVATIVE(select(x > t[0] && x < 6, g, 0)))
SD_METHOD(relu6, relu6, "x, clipped to 0 and 6.")
SD_SCHEMA(Threshold, (double, threshold, 0))
SD_OP(thresholdedrelu, Elementwise, Threshold, .functor = "ThresholdedRelu", .dx = SD_DERIVATIVE(select(x > t[0], g, 0)))
SD_METHOD(thresholdedRelu, thresholdedrelu, "x above the given threshold, and else 0.", (Required, threshold))
SD_SCHEMA(LeakyRelu, (double, slope, 0.01))
SD_OP(lrelu, Elementwise, LeakyRelu, .functor = "LeakyRelu", .dx = SD_DERIVATIVE(select(x < 0, g * t[0], g)))
SD_METHOD(leakyRelu, lrelu, "x, times the given slope where it is negative.", (Required, slope))
SD_OP(prelu, Elementwise, None, .functor = "ParametricRelu", .dx = SD_DERIVATIVE(select(x < 0, g * y, g)),
      .dy = SD_DERIVATIVE(select(x < 0, g * x, 0)))
SD_BINARY_METHOD(prelu, prelu, "x, times y where it is negative.")
SD_OP(hardtanh, Elementwise, None, .functor = "HardTanh", .dx = SD_DERIVATIVE(select(x.abs() > 1, 0, g)))
SD_METHOD(hardTanh, hardtanh, "x, clipped to -1 and 1.")
SD_OP(hardsigmoid, Elementwise, None, .functor = "HardSigmoid", .dx = SD_DERIVATIVE(select(x.abs() > 2.5, 0, g * 0.2)))
SD_METHOD(hardSigmoid, hardsigmoid, "0.2 x + 0.5, clipped to 0 and 1.")
SD_OP(hardswish, Elementwise, None, .functor = "HardSwish",
      .dx = SD_DERIVATIVE(select(x <= -3, 0, select(x >= 3, g, g * (x + 1.5) / 3))))
SD_METHOD(hardSwish, hardswish, "x times x / 6 + 0.5, which is clipped to 0 and 1.")
SD_OP(softsign, Elementwise, None, .functor = "Softsign", .dx = SD_DERIVATIVE(g / (x.abs() + 1).square()))
SD_METHOD(softsign, softsign, "x / (1 + abs(x)).")
SD_SCHEMA(Elu, (double, alpha, 1))
SD_OP(elu, Elementwise, Elu, .functor = "Elu", .dx = SD_DERIVATIVE(select(x < 0, g * t[0] * x.minimum(0).exp(), g)))
SD_METHOD(elu, elu, "x, and the given factor times exp(x) - 1 where it is negative.", (Required, alpha))
SD_OP(selu, Elementwise, None, .functor = "Selu",
      .dx = SD_DERIVATIVE(g * select(x > 0, 1.0507009873554805, x.minimum(0).exp() * 1.7580993408473768)))
SD_METHOD(selu, selu, "The scaled elu of self-normalising networks.")
SD_OP(softplus, Elementwise, None, .functor = "Softplus", .dx = SD_DERIVATIVE(g * x.sigmoid()))
SD_METHOD(softplus, softplus, "log(1 + exp(x)).")
SD_OP(logsigmoid, Elementwise, None, .functor = "LogSigmoid", .dx = SD_DERIVATIVE(g * (-x).sigmoid()))
SD_METHOD(logSigmoid, logsigmoid, "The logarithm of the sigmoid.")
SD_OP(swish, Elementwise, None, .functor = "Swish", .dx = SD_DERIVATIVE(g * slopeOfLogisticGate(x, 1, 0)))
SD_METHOD(swish, swish, "x times its sigmoid.")
SD_OP(mish, Elementwise, None, .functor = "Mish",
      .dx = SD_DERIVATIVE(g * (x.softplus().tanh() + x * x.sigmoid() / x.softplus().minimum(40).cosh().square())))
SD_METHOD(mish, mish, "x tanh(softplus(x)).")
SD_OP(gelu_erf, Elementwise, None, .functor = "GeluErf",
      .dx = SD_DERIVATIVE(g * ((x * -M_SQRT1_2).erfc() + x * slopeOfErf(x * M_SQRT1_2) * M_SQRT1_2) * 0.5))
SD_METHOD(geluErf, gelu_erf, "The exact GELU: x times the normal distribution function.")
SD_OP(gelu_tanh, Elementwise, None, .functor = "GeluTanh",
      .dx = SD_DERIVATIVE(g * slopeOfLogisticGate(x, kGeluRate, kGeluRate * 0.044715)))
SD_METHOD(geluTanh, gelu_tanh, "GELU's usual approximation by tanh.")
SD_OP(gelu, Elementwise, None, .functor = "GeluSigmoid", .dx = SD_DERIVATIVE(g * slopeOfLogisticGate(x, 1.702, 0)))
SD_METHOD(gelu, gelu, "ND4J's GELU: x sigmoid(1.702 x).")
// This op has no method: ND4J cubes 0.044715 x as a whole, so the result is far from the GELU that its name promises.
SD_OP(precise_gelu, Elementwise, None, .functor = "PreciseGelu",
      .dx = SD_DERIVATIVE(g * slopeOfLogisticGate(x, kGeluRate, kGeluRate * std::pow(0.044715, 3))))

// Losses

SD_OP(squared_error, Elementwise, None, .functor = "SquaredError", .isLoss = true, .dx = SD_DERIVATIVE(g * (x - y) * 2),
      .dy = SD_DERIVATIVE(g * (y - x) * 2))
SD_BINARY_METHOD(squaredError, squared_error, "The square of each prediction's distance from its target y.")
SD_OP(absolute_error, Elementwise, None, .functor = "AbsoluteError", .isLoss = true,
      .dx = SD_DERIVATIVE(g * (x - y).sign()), .dy = SD_DERIVATIVE(g * (y - x).sign()))
SD_BINARY_METHOD(absoluteError, absolute_error, "Each prediction's distance from its target y.")
SD_SCHEMA(Huber, (double, threshold, 1))
SD_OP(huber_error, Elementwise, Huber, .functor = "Huber", .isLoss = true,
      .dx = SD_DERIVATIVE(g * (x - y).minimum(t[0]).maximum(-t[0])),
      .dy = SD_DERIVATIVE(g * (y - x).minimum(t[0]).maximum(-t[0])))
SD_METHOD(huberError, huber_error, "Half the squared error up to the threshold, and linear beyond it.", (Array, y),
          (Optional, threshold))
SD_OP(binary_cross_entropy, Elementwise, None, .functor = "BinaryCrossEntropy", .isLoss = true,
      .takesProbabilities = true, .dx = SD_DERIVATIVE(g * (x.sigmoid() - y)), .dy = SD_DERIVATIVE(-g * x))
SD_BINARY_METHOD(binaryCrossEntropy, binary_cross_entropy, "The loss of each logit, for a target y from 0 to 1.")
SD_OP(cross_entropy, CrossEntropy, None)
SD_BINARY_METHOD(crossEntropy, cross_entropy, "The loss of logits along the last axis, for classes or probabilities y.")
