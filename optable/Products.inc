// Matrix products, and the updaters of training. Table.inc explains the rows.

// Products

// beta times what the output holds is added to the product. With a result type, integers are multiplied exactly.
SD_SCHEMA(MatMul, (bool, transposeX, false), (bool, transposeY, false), (bool, transposeResult, false),
          (double, alpha, 1), (double, beta, 0), (DataType, resultType, DataType::INHERIT))
SD_OP(matmul, MatMul, MatMul)
SD_METHOD(matmul, matmul, "The matrix product over the last two axes. Integers widen to 64 bits.", (Array, y),
          (Widened, resultType))
SD_METHOD(mmul, matmul, "The same, under ND4J's name.", (Array, y), (Widened, resultType))
SD_SCHEMA(Einsum, (Integers, equation))
SD_OP(einsum, Einsum, Einsum)
SD_METHOD(einsum, einsum, "The sum of products that the equation names, with this as the only operand.", (Text, equation))
SD_METHOD(einsum, einsum, "Likewise with this and then the others as operands.", (Text, equation), (Arrays, others))
// The count serves a call that lists no axes.
SD_SCHEMA(TensorDot, (Long, count, 0), (Integers, axesOfX), (Integers, axesOfY))
SD_OP(contract_axes, TensorDot, TensorDot)
SD_METHOD(tensordot, contract_axes, "The product, summed over that many last axes of x and first axes of y.", (Array, y),
          (Required, count))
SD_METHOD(tensordot, contract_axes, "The product, summed over those pairs of axes.", (Array, y), (Required, axesOfX),
          (Required, axesOfY))
SD_SCHEMA(Axpy, (double, alpha, 1))
SD_OP(axpy, Elementwise, Axpy, .functor = "Axpy", .dx = SD_DERIVATIVE(g * t[0]), .dy = SD_DERIVATIVE(g))
SD_METHOD(axpy, axpy, "alpha times x, plus y.", (Required, alpha), (Array, y))

// Updaters

SD_SCHEMA(Update, (Reals, rates), (Long, iteration, 0))
SD_OP(sgd_updater, Sgd, Update)
SD_LIST_METHOD(sgdUpdate, sgd_updater, "The step for this gradient. It has no state, and one rate.", (Arrays, states),
               (Required, rates), (Required, iteration))
SD_OP(nesterovs_updater, Nesterovs, Update)
SD_LIST_METHOD(nesterovsUpdate, nesterovs_updater, "The step and the new velocity. Rates: rate, momentum.",
               (Arrays, states), (Required, rates), (Required, iteration))
SD_OP(rms_prop_updater, RmsProp, Update)
SD_LIST_METHOD(rmsPropUpdate, rms_prop_updater, "The step and the new mean square. Rates: rate, decay, epsilon.",
               (Arrays, states), (Required, rates), (Required, iteration))
SD_OP(ada_grad_updater, AdaGrad, Update)
SD_LIST_METHOD(adaGradUpdate, ada_grad_updater, "The step and the new sum of squares. Rates: rate, epsilon.",
               (Arrays, states), (Required, rates), (Required, iteration))
SD_OP(adam_updater, Adam, Update)
SD_LIST_METHOD(adamUpdate, adam_updater, "The step, the new mean square and mean. Rates: rate, beta1, beta2, epsilon.",
               (Arrays, states), (Required, rates), (Required, iteration))

// The steps of which updaters are made

SD_SCHEMA(TwoNumbers, (double, first, 0), (double, second, 0))
SD_OP(blend, Elementwise, TwoNumbers, .functor = "Blend", .listed = false, .dx = SD_DERIVATIVE(g * t[0]),
      .dy = SD_DERIVATIVE(g * t[1]))
SD_OP(blend_square, Elementwise, TwoNumbers, .functor = "BlendWithSquare", .listed = false, .dx = SD_DERIVATIVE(g * t[0]),
      .dy = SD_DERIVATIVE(g * t[1] * y * 2))
SD_OP(over_root, Elementwise, TwoNumbers, .functor = "OverRoot", .listed = false,
      .dx = SD_DERIVATIVE(g * t[0] / (y.sqrt() + t[1])),
      .dy = SD_DERIVATIVE(call(BuiltIn::divide_no_nan, {g * z * -0.5, y + y.sqrt() * t[1]})))
