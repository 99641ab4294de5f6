// Every built-in op, and the methods of arrays and variables. It is no part of the API, and may change in any release.
//
// SD_OP(name, Kind, fields...)          `defineKind`, in ops/declarable, makes the definition from the fields of an OpRow.
// SD_METHOD(name, Parameters, op, doc)  A method in C++ and Java. sd/Methods.h has the kinds of parameters.
//
// Whoever includes this defines the macros that they need.
#ifndef SD_OP
#define SD_OP(...)
#endif
#ifndef SD_METHOD
#define SD_METHOD(...)
#endif

// Arithmetic

SD_OP(add, Elementwise, .functor = "Add", .tensorFlow = {"Add", "AddV2"}, .onnx = {"Add"},
      .passesGradient = {true, true}, .dx = SD_FORMULA(g), .dy = SD_FORMULA(g))
SD_METHOD(add, Operand, add, "x + y.")

SD_OP(subtract, Elementwise, .functor = "Subtract", .synonyms = {"Sub", "sub"}, .tensorFlow = {"Sub"}, .onnx = {"Sub"},
      .passesGradient = {true}, .dx = SD_FORMULA(g), .dy = SD_FORMULA(-g))
SD_METHOD(sub, Operand, subtract, "x - y.")

SD_OP(reversesubtract, Elementwise, .functor = "ReverseSubtract", .synonyms = {"RSub"},
      .dx = SD_FORMULA(-g), .dy = SD_FORMULA(g))
SD_METHOD(rsub, Operand, reversesubtract, "y - x.")

SD_OP(multiply, Elementwise, .functor = "Multiply", .synonyms = {"Mul"}, .tensorFlow = {"Mul"}, .onnx = {"Mul"},
      .dx = SD_FORMULA(g * y), .dy = SD_FORMULA(g * x))
SD_METHOD(mul, Operand, multiply, "x times y.")

SD_OP(squaredsubtract, Elementwise, .functor = "SquaredSubtract", .synonyms = {"squareddifference"},
      .tensorFlow = {"SquaredDifference"}, .dx = SD_FORMULA(g * (x - y) * 2), .dy = SD_FORMULA(g * (y - x) * 2))
SD_METHOD(squaredDifference, Operand, squaredsubtract, "The square of x - y.")

SD_OP(Pow, Elementwise, .functor = "Pow", .tensorFlow = {"Pow"}, .onnx = {"Pow"},
      .dx = SD_FORMULA(g * call(BuiltIn::PowDerivative, {x, y})), .dy = SD_FORMULA(g * weighted(z, logOfBase(x))))
SD_METHOD(pow, Operand, Pow, "x to the power y.")

SD_OP(PowDerivative, Elementwise, .functor = "PowDerivative", .legacy = {Scalar, 32},
      .dx = SD_FORMULA(weighted(g, y * call(BuiltIn::PowDerivative, {select(x == 0 && y == 0, 1, x), y - 1}))),
      .dy = SD_FORMULA(weighted(g, x.pow(y - 1) + z * logOfBase(x))))
SD_METHOD(powDerivative, Operand, PowDerivative, "y times x to the power y - 1.")

SD_OP(axpy, Elementwise, .functor = "Axpy", .attributes = {1}, .dx = SD_FORMULA(g * t[0]), .dy = SD_FORMULA(g))
SD_METHOD(axpy, Scaled, axpy, "alpha times x, plus y.")

// Division

SD_OP(divide, Elementwise, .functor = "Divide", .synonyms = {"Div"}, .tensorFlow = {"Div"}, .onnx = {"Div"},
      .dx = SD_FORMULA(g / y), .dy = SD_FORMULA(g * (-z / y)))
SD_METHOD(div, Operand, divide, "x over y. Integers truncate.")

SD_OP(reversedivide, Elementwise, .functor = "ReverseDivide", .synonyms = {"RDiv"},
      .dx = SD_FORMULA(g * (-z / x)), .dy = SD_FORMULA(g / x))
SD_METHOD(rdiv, Operand, reversedivide, "y over x.")

SD_OP(realdiv, Elementwise, .functor = "RealDiv", .synonyms = {"RealDiv"}, .tensorFlow = {"RealDiv"},
      .onnx = {"RealDiv"}, .floatOutput = true, .dx = SD_FORMULA(g / y), .dy = SD_FORMULA(g * (-z / y)))
SD_METHOD(realDiv, Operand, realdiv, "x over y, as floats.")

SD_OP(divide_no_nan, Elementwise, .functor = "DivideNoNan", .tensorFlow = {"DivNoNan"},
      .dx = SD_FORMULA(call(BuiltIn::divide_no_nan, {g, y})),
      .dy = SD_FORMULA(call(BuiltIn::divide_no_nan, {-g * z, y})))
SD_METHOD(divNoNan, Operand, divide_no_nan, "x over y, and 0 where y is 0.")

SD_OP(floordiv, Elementwise, .functor = "FloorDiv", .tensorFlow = {"FloorDiv"}, .onnx = {"FloorDiv"},
      .dx = SD_FORMULA(g * 0), .dy = SD_FORMULA(g * 0))
SD_METHOD(floorDiv, Operand, floordiv, "x over y, rounded down.")

SD_OP(truncatediv, Elementwise, .functor = "TruncateDiv", .tensorFlow = {"TruncateDiv"},
      .dx = SD_FORMULA(g * 0), .dy = SD_FORMULA(g * 0))
SD_METHOD(truncateDiv, Operand, truncatediv, "x over y, rounded toward zero.")

SD_OP(floormod, Elementwise, .functor = "FloorMod", .tensorFlow = {"FloorMod"}, .onnx = {"FloorMod"},
      .dx = SD_FORMULA(g), .dy = SD_FORMULA(-g * call(BuiltIn::floordiv, {x, y})))
SD_METHOD(floorMod, Operand, floormod, "The remainder of floorDiv, which has the sign of y.")

SD_OP(mod, Elementwise, .functor = "Mod", .tensorFlow = {"Mod"}, .onnx = {"Mod"},
      .dx = SD_FORMULA(g), .dy = SD_FORMULA(-g * call(BuiltIn::floordiv, {x, y})))
SD_METHOD(mod, Operand, mod, "The same, under ND4J's name.")

SD_OP(reversemod, Elementwise, .functor = "ReverseMod",
      .dx = SD_FORMULA(-g * call(BuiltIn::floordiv, {y, x})), .dy = SD_FORMULA(g))
SD_METHOD(rmod, Operand, reversemod, "y mod x.")

// Choices

SD_OP(maximum, Elementwise, .functor = "MaxPairwise", .tensorFlow = {"Maximum"}, .onnx = {"Max"},
      .dx = SD_FORMULA(shareOfLarger(x, y, g)), .dy = SD_FORMULA(shareOfLarger(y, x, g)))
SD_METHOD(maximum, Operand, maximum, "The larger of x and y. NaN wins.")

SD_OP(minimum, Elementwise, .functor = "MinPairwise", .tensorFlow = {"Minimum"}, .onnx = {"Min"},
      .dx = SD_FORMULA(shareOfLarger(y, x, g)), .dy = SD_FORMULA(shareOfLarger(x, y, g)))
SD_METHOD(minimum, Operand, minimum, "The smaller of x and y. NaN wins.")

SD_OP(select, Elementwise, .functor = "Select", .tensorFlow = {"SelectV2", "Select"}, .onnx = {"Where"},
      .dx = SD_FORMULA(select(condition, g, 0)), .dy = SD_FORMULA(select(condition, 0, g)))
SD_METHOD(where, Choice, select, "x where the mask is true, and elsewhere y.")

SD_OP(assign, Assign, .functor = "CopyPws", .synonyms = {"set", "copy"}, .tensorFlow = {"Assign"},
      .onnx = {"GivenTensorFill"}, .passesGradient = {false, true})
SD_METHOD(filledWith, Operand, assign, "y, broadcast to the shape of x.")

SD_OP(cast, Cast, .synonyms = {"Cast"}, .tensorFlow = {"Cast"}, .onnx = {"Cast"})
SD_METHOD(cast, Type, cast, "A copy in another type.")
SD_METHOD(castTo, Type, cast, "The same, under ND4J's name.")

// Comparisons and logic

SD_OP(equals, Elementwise, .functor = "EqualTo", .synonyms = {"equal"}, .tensorFlow = {"Equal"}, .onnx = {"Equal"})
SD_METHOD(eq, Operand, equals, "Whether x equals y.")

SD_OP(not_equals, Elementwise, .functor = "NotEqualTo", .tensorFlow = {"NotEqual"})
SD_METHOD(neq, Operand, not_equals, "Whether x differs from y.")

SD_OP(less, Elementwise, .functor = "LessThan", .tensorFlow = {"Less"}, .onnx = {"Less"})
SD_METHOD(lt, Operand, less, "Whether x is less than y.")

SD_OP(less_equal, Elementwise, .functor = "LessThanOrEqual", .tensorFlow = {"LessEqual"},
      .onnx = {"LessOrEqual", "LessEqual"})
SD_METHOD(lte, Operand, less_equal, "Whether x is at most y.")

SD_OP(greater, Elementwise, .functor = "GreaterThan", .tensorFlow = {"Greater"}, .onnx = {"Greater"})
SD_METHOD(gt, Operand, greater, "Whether x is greater than y.")

SD_OP(greater_equal, Elementwise, .functor = "GreaterThanOrEqual", .tensorFlow = {"GreaterEqual"},
      .onnx = {"GreaterOrEqual", "GreaterEqual"})
SD_METHOD(gte, Operand, greater_equal, "Whether x is at least y.")

SD_OP(boolean_and, Elementwise, .functor = "LogicalAnd", .tensorFlow = {"LogicalAnd"}, .onnx = {"And"})
SD_METHOD(logicalAnd, Operand, boolean_and, "Whether neither x nor y is 0.")
SD_OP(boolean_or, Elementwise, .functor = "LogicalOr", .tensorFlow = {"LogicalOr"}, .onnx = {"Or"})
SD_METHOD(logicalOr, Operand, boolean_or, "Whether x or y is not 0.")
SD_OP(boolean_xor, Elementwise, .functor = "LogicalXor", .tensorFlow = {"LogicalXor"}, .onnx = {"Xor"})
SD_METHOD(logicalXor, Operand, boolean_xor, "Whether just one of x and y is 0.")

// Functions

SD_OP(identity, Elementwise, .functor = "Identity", .tensorFlow = {"Identity"}, .onnx = {"Identity"},
      .dx = SD_FORMULA(g))
SD_METHOD(identity, None, identity, "A copy.")

SD_OP(neg, Elementwise, .functor = "Neg", .tensorFlow = {"Neg"}, .onnx = {"Neg"}, .legacy = {TransformSame, 3},
      .dx = SD_FORMULA(-g))
SD_METHOD(neg, None, neg, "-x.")

SD_OP(abs, Elementwise, .functor = "Abs", .tensorFlow = {"Abs"}, .onnx = {"Abs"}, .legacy = {TransformSame, 0},
      .dx = SD_FORMULA(select(x > 0, g, select(x < 0, -g, 0))))
SD_METHOD(abs, None, abs, "The absolute value.")

SD_OP(square, Elementwise, .functor = "Square", .tensorFlow = {"Square"}, .legacy = {TransformSame, 12},
      .dx = SD_FORMULA(g * x * 2))
SD_METHOD(square, None, square, "x times x.")

SD_OP(sqrt, Elementwise, .functor = "Sqrt", .tensorFlow = {"Sqrt"}, .onnx = {"Sqrt"}, .legacy = {TransformFloat, 1},
      .dx = SD_FORMULA(g / (z * 2)))
SD_METHOD(sqrt, None, sqrt, "The square root.")

SD_OP(exp, Elementwise, .functor = "Exp", .tensorFlow = {"Exp"}, .onnx = {"Exp"}, .legacy = {TransformStrict, 23},
      .dx = SD_FORMULA(g * z))
SD_METHOD(exp, None, exp, "e to the power x.")

SD_OP(expm1, Elementwise, .functor = "Expm1", .tensorFlow = {"Expm1"}, .legacy = {TransformStrict, 51},
      .dx = SD_FORMULA(g * x.exp()))
SD_METHOD(expm1, None, expm1, "exp(x) - 1, with all its digits near 0.")

SD_OP(log, Elementwise, .functor = "Log", .tensorFlow = {"Log"}, .onnx = {"Log"}, .legacy = {TransformStrict, 24},
      .dx = SD_FORMULA(g / x))
SD_METHOD(log, None, log, "The natural logarithm.")

SD_OP(log1p, Elementwise, .functor = "Log1p", .tensorFlow = {"Log1p"}, .legacy = {TransformStrict, 44},
      .dx = SD_FORMULA(g / (x + 1)))
SD_METHOD(log1p, None, log1p, "log(1 + x), with all its digits near 0.")

SD_OP(sigmoid, Elementwise, .functor = "Sigmoid", .tensorFlow = {"Sigmoid"}, .onnx = {"Sigmoid"},
      .legacy = {TransformStrict, 26}, .dx = SD_FORMULA(g * z * (-x).sigmoid()))
SD_METHOD(sigmoid, None, sigmoid, "1 / (1 + exp(-x)).")

SD_OP(tanh, Elementwise, .functor = "Tanh", .tensorFlow = {"Tanh"}, .onnx = {"Tanh"}, .legacy = {TransformStrict, 29},
      .dx = SD_FORMULA(g * (1 - z * z)))
SD_METHOD(tanh, None, tanh, "The hyperbolic tangent.")

SD_OP(cube, Elementwise, .functor = "Cube", .legacy = {TransformSame, 6}, .dx = SD_FORMULA(g * x * x * 3))
SD_METHOD(cube, None, cube, "x to the power 3.")

SD_OP(timesoneminus, Elementwise, .functor = "TimesOneMinus", .legacy = {TransformSame, 5},
      .dx = SD_FORMULA(g * (0.5 - x) * 2))
SD_METHOD(timesOneMinus, None, timesoneminus, "x times 1 - x: the slope of a sigmoid whose value is x.")

SD_OP(reciprocal, Elementwise, .functor = "Reciprocal", .synonyms = {"Reciprocal"}, .tensorFlow = {"Reciprocal"},
      .onnx = {"Reciprocal"}, .legacy = {TransformSame, 11}, .dx = SD_FORMULA(g * (-z * z)))
SD_METHOD(reciprocal, None, reciprocal, "1 / x.")

SD_OP(rsqrt, Elementwise, .functor = "InverseRoot", .tensorFlow = {"Rsqrt"}, .legacy = {TransformFloat, 3},
      .dx = SD_FORMULA(g * z / x * -0.5))
SD_METHOD(rsqrt, None, rsqrt, "1 over the square root.")

SD_OP(sin, Elementwise, .functor = "Sin", .tensorFlow = {"Sin"}, .onnx = {"Sin"}, .legacy = {TransformStrict, 27},
      .dx = SD_FORMULA(g * x.cos()))
SD_METHOD(sin, None, sin, "The sine.")

SD_OP(cos, Elementwise, .functor = "Cos", .tensorFlow = {"Cos"}, .onnx = {"Cos"}, .legacy = {TransformStrict, 22},
      .dx = SD_FORMULA(-g * x.sin()))
SD_METHOD(cos, None, cos, "The cosine.")

SD_OP(tan, Elementwise, .functor = "Tan", .tensorFlow = {"Tan"}, .onnx = {"Tan"}, .legacy = {TransformStrict, 41},
      .dx = SD_FORMULA(g * (z * z + 1)))
SD_METHOD(tan, None, tan, "The tangent.")

SD_OP(asin, Elementwise, .functor = "ArcSine", .tensorFlow = {"Asin"}, .onnx = {"Asin"},
      .legacy = {TransformStrict, 31}, .dx = SD_FORMULA(g * (1 - x * x).rsqrt()))
SD_METHOD(asin, None, asin, "The inverse sine.")

SD_OP(acos, Elementwise, .functor = "ArcCosine", .tensorFlow = {"Acos"}, .onnx = {"Acos"},
      .legacy = {TransformStrict, 30}, .dx = SD_FORMULA(-g * (1 - x * x).rsqrt()))
SD_METHOD(acos, None, acos, "The inverse cosine.")

SD_OP(atan, Elementwise, .functor = "ArcTangentOfSlope", .tensorFlow = {"Atan"}, .onnx = {"Atan"},
      .legacy = {TransformStrict, 32}, .dx = SD_FORMULA(g / (x * x + 1)))
SD_METHOD(atan, None, atan, "The inverse tangent.")

SD_OP(sinh, Elementwise, .functor = "Sinh", .tensorFlow = {"Sinh"}, .onnx = {"Sinh"}, .legacy = {TransformStrict, 39},
      .dx = SD_FORMULA(g * x.cosh()))
SD_METHOD(sinh, None, sinh, "The hyperbolic sine.")

SD_OP(cosh, Elementwise, .functor = "Cosh", .tensorFlow = {"Cosh"}, .onnx = {"Cosh"}, .legacy = {TransformStrict, 40},
      .dx = SD_FORMULA(g * x.sinh()))
SD_METHOD(cosh, None, cosh, "The hyperbolic cosine.")

SD_OP(asinh, Elementwise, .functor = "ArcSinh", .tensorFlow = {"Asinh"}, .onnx = {"Asinh"},
      .legacy = {TransformStrict, 47}, .dx = SD_FORMULA(g * (x * x + 1).rsqrt()))
SD_METHOD(asinh, None, asinh, "The inverse hyperbolic sine.")

SD_OP(acosh, Elementwise, .functor = "ArcCosh", .tensorFlow = {"Acosh"}, .onnx = {"Acosh"},
      .legacy = {TransformStrict, 46}, .dx = SD_FORMULA(g * (x * x - 1).rsqrt()))
SD_METHOD(acosh, None, acosh, "The inverse hyperbolic cosine.")

SD_OP(atanh, Elementwise, .functor = "ArcTanh", .tensorFlow = {"Atanh"}, .onnx = {"Atanh"},
      .legacy = {TransformStrict, 52}, .dx = SD_FORMULA(g / (1 - x * x)))
SD_METHOD(atanh, None, atanh, "The inverse hyperbolic tangent.")

SD_OP(erf, Elementwise, .functor = "Erf", .tensorFlow = {"Erf"}, .onnx = {"Erf"}, .legacy = {TransformStrict, 45},
      .dx = SD_FORMULA(g * slopeOfErf(x)))
SD_METHOD(erf, None, erf, "The error function.")

SD_OP(erfc, Elementwise, .functor = "Erfc", .tensorFlow = {"Erfc"}, .legacy = {TransformStrict, 50},
      .dx = SD_FORMULA(-g * slopeOfErf(x)))
SD_METHOD(erfc, None, erfc, "1 - erf(x), with all its digits in the tail.")

SD_OP(lgamma, Elementwise, .functor = "LogGamma", .tensorFlow = {"Lgamma"}, .dx = SD_FORMULA(g * x.digamma()))
SD_METHOD(lgamma, None, lgamma, "The logarithm of the absolute value of the gamma function.")

SD_OP(digamma, Elementwise, .functor = "Digamma", .tensorFlow = {"Digamma"},
      .dx = SD_FORMULA(g * call(BuiltIn::polygamma, {numberLike(1, x), x})))
SD_METHOD(digamma, None, digamma, "The derivative of lgamma.")

SD_OP(polygamma, Elementwise, .functor = "Polygamma", .tensorFlow = {"Polygamma"}, .dx = SD_FORMULA(g * 0),
      .dy = SD_FORMULA(g * (x + 1).polygamma(y)))
SD_METHOD(polygamma, Operand, polygamma, "The derivative of digamma of order x, at y.")

SD_OP(tf_atan2, Elementwise, .functor = "ArcTangent", .tensorFlow = {"Atan2"},
      .dx = SD_FORMULA(overSquaredRadius(g * y, x, y)), .dy = SD_FORMULA(overSquaredRadius(-g * x, x, y)))
SD_METHOD(atan2, Operand, tf_atan2, "The angle of the point with the ordinate x and the abscissa y.")

SD_OP(igamma, Elementwise, .functor = "IGamma", .tensorFlow = {"Igamma"}, .floatOutput = true)
SD_METHOD(igamma, Operand, igamma, "The regularised lower incomplete gamma function of order x, at y.")
SD_OP(igammac, Elementwise, .functor = "IGammac", .tensorFlow = {"Igammac"}, .floatOutput = true)
SD_METHOD(igammac, Operand, igammac, "1 - igamma, with all its digits in the tail.")

// Steps and tests

SD_OP(floor, Elementwise, .functor = "Floor", .synonyms = {"Floor"}, .tensorFlow = {"Floor"}, .onnx = {"Floor"},
      .legacy = {TransformSame, 18}, .dx = SD_FORMULA(g * 0))
SD_METHOD(floor, None, floor, "The largest whole number that is at most x.")

SD_OP(ceil, Elementwise, .functor = "Ceil", .tensorFlow = {"Ceil"}, .onnx = {"Ceil"}, .legacy = {TransformSame, 17},
      .dx = SD_FORMULA(g * 0))
SD_METHOD(ceil, None, ceil, "The smallest whole number that is at least x.")

SD_OP(round, Elementwise, .functor = "Round", .legacy = {TransformSame, 4}, .dx = SD_FORMULA(g * 0))
SD_METHOD(round, None, round, "The nearest whole number. Halves go away from zero.")

SD_OP(rint, Elementwise, .functor = "Rint", .tensorFlow = {"Rint", "Round"}, .onnx = {"Round"},
      .legacy = {TransformStrict, 48}, .dx = SD_FORMULA(g * 0))
SD_METHOD(rint, None, rint, "The nearest whole number. Halves go to the even one.")

SD_OP(sign, Elementwise, .functor = "Sign", .tensorFlow = {"Sign"}, .onnx = {"Sign"}, .legacy = {TransformSame, 1},
      .dx = SD_FORMULA(g * 0))
SD_METHOD(sign, None, sign, "1 or -1, and x itself for a zero or NaN.")

SD_OP(isnan, Elementwise, .functor = "IsNan", .tensorFlow = {"IsNan"}, .onnx = {"IsNaN"}, .legacy = {TransformBool, 2})
SD_METHOD(isNaN, None, isnan, "Whether x is NaN.")

SD_OP(isinf, Elementwise, .functor = "IsInfinite", .tensorFlow = {"IsInf"}, .onnx = {"IsInf"},
      .legacy = {TransformBool, 1})
SD_METHOD(isInfinite, None, isinf, "Whether x is infinite.")

SD_OP(isfinite, Elementwise, .functor = "IsFinite", .tensorFlow = {"IsFinite"}, .legacy = {TransformBool, 3})
SD_METHOD(isFinite, None, isfinite, "Whether x is neither infinite nor NaN.")

SD_OP(boolean_not, Elementwise, .functor = "IsZero", .tensorFlow = {"LogicalNot"}, .onnx = {"Not"})
SD_METHOD(logicalNot, None, boolean_not, "1 where x is 0, and else 0.")

SD_OP(clipbyvalue, Elementwise, .functor = "Clip", .synonyms = {"ClipByValue"}, .onnx = {"Clip"},
      .attributes = {-HUGE_VAL, HUGE_VAL}, .dx = SD_FORMULA(select(x < t[0] || x > t[1], 0, g)))
SD_METHOD(clip, Bounds, clipbyvalue, "x, raised to low and then lowered to high.")

// Activations

SD_OP(relu, Elementwise, .functor = "Relu", .tensorFlow = {"Relu"}, .onnx = {"Relu"}, .legacy = {Scalar, 39},
      .dx = SD_FORMULA(select(x > t[0], g, 0)))
SD_METHOD(relu, None, relu, "x, and 0 where it is negative.")

SD_OP(relu6, Elementwise, .functor = "Relu6", .tensorFlow = {"Relu6"}, .legacy = {Scalar, 40},
      .dx = SD_FORMULA(select(x > t[0] && x < 6, g, 0)))
SD_METHOD(relu6, None, relu6, "x, clipped to 0 and 6.")

SD_OP(thresholdedrelu, Elementwise, .functor = "ThresholdedRelu", .onnx = {"ThresholdedRelu"},
      .dx = SD_FORMULA(select(x > t[0], g, 0)))
SD_METHOD(thresholdedRelu, Attribute, thresholdedrelu, "x above the given threshold, and else 0.")

SD_OP(prelu, Elementwise, .functor = "ParametricRelu", .onnx = {"PRelu"}, .dx = SD_FORMULA(select(x < 0, g * y, g)),
      .dy = SD_FORMULA(select(x < 0, g * x, 0)))
SD_METHOD(prelu, Operand, prelu, "x, times y where it is negative.")

SD_OP(hardtanh, Elementwise, .functor = "HardTanh", .legacy = {TransformStrict, 33},
      .dx = SD_FORMULA(select(x.abs() > 1, 0, g)))
SD_METHOD(hardTanh, None, hardtanh, "x, clipped to -1 and 1.")

SD_OP(hardsigmoid, Elementwise, .functor = "HardSigmoid", .onnx = {"HardSigmoid"}, .legacy = {TransformStrict, 36},
      .dx = SD_FORMULA(select(x.abs() > 2.5, 0, g * 0.2)))
SD_METHOD(hardSigmoid, None, hardsigmoid, "0.2 x + 0.5, clipped to 0 and 1.")

SD_OP(softsign, Elementwise, .functor = "Softsign", .tensorFlow = {"Softsign"}, .onnx = {"Softsign"},
      .legacy = {TransformStrict, 34}, .dx = SD_FORMULA(g / (x.abs() + 1).square()))
SD_METHOD(softsign, None, softsign, "x / (1 + abs(x)).")

SD_OP(elu, Elementwise, .functor = "Elu", .tensorFlow = {"Elu"}, .onnx = {"Elu"}, .attributes = {1},
      .dx = SD_FORMULA(select(x < 0, g * t[0] * x.minimum(0).exp(), g)))
SD_METHOD(elu, Attribute, elu, "x, and the given factor times exp(x) - 1 where it is negative.")

SD_OP(selu, Elementwise, .functor = "Selu", .tensorFlow = {"Selu"}, .onnx = {"Selu"}, .legacy = {TransformStrict, 42},
      .dx = SD_FORMULA(g * select(x > 0, 1.0507009873554805, x.minimum(0).exp() * 1.7580993408473768)))
SD_METHOD(selu, None, selu, "The scaled elu of self-normalising networks.")

SD_OP(softplus, Elementwise, .functor = "Softplus", .tensorFlow = {"Softplus"}, .onnx = {"Softplus"},
      .legacy = {TransformStrict, 28}, .dx = SD_FORMULA(g * x.sigmoid()))
SD_METHOD(softplus, None, softplus, "log(1 + exp(x)).")

SD_OP(logsigmoid, Elementwise, .functor = "LogSigmoid", .legacy = {TransformStrict, 49},
      .dx = SD_FORMULA(g * (-x).sigmoid()))
SD_METHOD(logSigmoid, None, logsigmoid, "The logarithm of the sigmoid.")

SD_OP(swish, Elementwise, .functor = "Swish", .onnx = {"Swish"}, .legacy = {TransformStrict, 43},
      .dx = SD_FORMULA(g * slopeOfLogisticGate(x, 1, 0)))
SD_METHOD(swish, None, swish, "x times its sigmoid.")

SD_OP(mish, Elementwise, .functor = "Mish", .onnx = {"Mish"}, .legacy = {TransformStrict, 57},
      .dx = SD_FORMULA(g * (x.softplus().tanh() + x * x.sigmoid() / x.softplus().minimum(40).cosh().square())))
SD_METHOD(mish, None, mish, "x tanh(softplus(x)).")

SD_OP(gelu_erf, Elementwise, .functor = "GeluErf", .onnx = {"Gelu"},
      .dx = SD_FORMULA(g * ((x * -M_SQRT1_2).erfc() + x * slopeOfErf(x * M_SQRT1_2) * M_SQRT1_2) * 0.5))
SD_METHOD(geluErf, None, gelu_erf, "The exact GELU: x times the normal distribution function.")

SD_OP(gelu_tanh, Elementwise, .functor = "GeluTanh",
      .dx = SD_FORMULA(g * slopeOfLogisticGate(x, kGeluRate, kGeluRate * 0.044715)))
SD_METHOD(geluTanh, None, gelu_tanh, "GELU's usual approximation by tanh.")

SD_OP(gelu, Elementwise, .functor = "GeluSigmoid", .legacy = {TransformStrict, 53},
      .dx = SD_FORMULA(g * slopeOfLogisticGate(x, 1.702, 0)))
SD_METHOD(gelu, None, gelu, "ND4J's GELU: x sigmoid(1.702 x).")

// This op has no method: ND4J cubes 0.044715 x as a whole, so the result is far from the GELU that its name promises.
SD_OP(precise_gelu, Elementwise, .functor = "PreciseGelu", .legacy = {TransformStrict, 55},
      .dx = SD_FORMULA(g * slopeOfLogisticGate(x, kGeluRate, kGeluRate * std::pow(0.044715, 3))))

SD_OP(lrelu, Elementwise, .functor = "LeakyRelu", .tensorFlow = {"LeakyRelu"}, .onnx = {"LeakyRelu"},
      .legacy = {Scalar, 35, "alpha"}, .attributes = {0.01}, .dx = SD_FORMULA(select(x < 0, g * t[0], g)))
SD_METHOD(leakyRelu, Attribute, lrelu, "x, times the given slope where it is negative.")

// Losses

SD_OP(squared_error, Elementwise, .functor = "SquaredError", .isLoss = true,
      .dx = SD_FORMULA(g * (x - y) * 2), .dy = SD_FORMULA(g * (y - x) * 2))
SD_METHOD(squaredError, Operand, squared_error, "The square of each prediction's distance from its target y.")

SD_OP(absolute_error, Elementwise, .functor = "AbsoluteError", .isLoss = true,
      .dx = SD_FORMULA(g * (x - y).sign()), .dy = SD_FORMULA(g * (y - x).sign()))
SD_METHOD(absoluteError, Operand, absolute_error, "Each prediction's distance from its target y.")

SD_OP(huber_error, Elementwise, .functor = "Huber", .attributes = {1}, .isLoss = true,
      .dx = SD_FORMULA(g * (x - y).minimum(t[0]).maximum(-t[0])),
      .dy = SD_FORMULA(g * (y - x).minimum(t[0]).maximum(-t[0])))
SD_METHOD(huberError, Threshold, huber_error, "Half the squared error up to the threshold, and linear beyond it.")

SD_OP(binary_cross_entropy, Elementwise, .functor = "BinaryCrossEntropy", .isLoss = true, .takesProbabilities = true,
      .dx = SD_FORMULA(g * (x.sigmoid() - y)), .dy = SD_FORMULA(-g * x))
SD_METHOD(binaryCrossEntropy, Operand, binary_cross_entropy, "The loss of each logit, for a target y from 0 to 1.")

SD_OP(cross_entropy, CrossEntropy)
SD_METHOD(crossEntropy, Operand, cross_entropy, "The loss of logits along the last axis, for classes or probabilities y.")

// Along axes

SD_OP(softmax, Softmax, .functor = "Softmax", .tensorFlow = {"Softmax"}, .onnx = {"Softmax"},
      .dx = SD_FORMULA(z * (select(z == 0, 0, g) - total(z * select(z == 0, 0, g)))))
SD_METHOD(softmax, Axis, softmax, "exp(x) over its sum along the axis, or along the last.")

SD_OP(log_softmax, Softmax, .functor = "LogSoftmax", .tensorFlow = {"LogSoftmax"}, .onnx = {"LogSoftmax"},
      .dx = SD_FORMULA(g - z.exp() * total(g)))
SD_METHOD(logSoftmax, Axis, log_softmax, "The logarithm of the softmax, with all its digits in the tails.")

SD_OP(standardize, Standardize, .functor = "Standardized")
SD_METHOD(standardize, AxisList, standardize, "With mean 0 and variance 1 over the given axes, or over all.")

SD_OP(layer_norm, LayerNorm, .functor = "Standardized", .onnx = {"LayerNormalization"})
SD_METHOD(layerNorm, GainAndBias, layer_norm, "Standardised along the last axis, times the gain, plus the bias.")

SD_OP(rms_norm, RmsNorm, .functor = "RmsNormalized", .onnx = {"RMSNormalization"})
SD_METHOD(rmsNorm, Gain, rms_norm, "Over its root mean square along the last axis, times the gain.")

SD_OP(cumsum, CumulativeSum, .tensorFlow = {"Cumsum"}, .onnx = {"CumSum"})
SD_METHOD(cumsum, Running, cumsum, "The running sums along the axis. Integers widen to 64 bits.")

// Products

SD_OP(matmul, MatMul, .synonyms = {"mmul"}, .tensorFlow = {"MatMul", "BatchMatMul", "BatchMatMulV2"},
      .onnx = {"MatMul"})
SD_METHOD(matmul, Factor, matmul, "The matrix product over the last two axes. Integers widen to 64 bits.")
SD_METHOD(mmul, Factor, matmul, "The same, under ND4J's name.")

// Windows of images

SD_OP(im2col, Im2Col)
SD_METHOD(im2col, Window, im2col, "The windows of images [n, c, h, w], as [n, c, kernel h, kernel w, down, across].")
SD_OP(col2im, Col2Im)
SD_METHOD(col2im, Image, col2im, "Adds such windows up into images of the given height and width.")
SD_OP(maxpool2d, MaxPool)
SD_METHOD(maxPool, Window, maxpool2d, "The largest in each window of images [n, c, h, w]. NaN wins.")
SD_OP(avgpool2d, AveragePool)
SD_METHOD(avgPool, Window, avgpool2d, "The mean of each window of images [n, c, h, w]. The padding does not count.")
SD_OP(pnormpool2d, NormPool)
SD_METHOD(normPool, NormWindow, pnormpool2d, "The p-norm of each window of images [n, c, h, w].")

// Reductions

SD_OP(reduce_sum, Sum, .tensorFlow = {"Sum"}, .onnx = {"ReduceSum"}, .legacy = {ReduceSame, 0})
SD_METHOD(sum, Widening, reduce_sum, "The sum over the given axes, or over all. Integers and bools widen to 64 bits.")

SD_OP(reduce_mean, Mean, .tensorFlow = {"Mean"}, .onnx = {"ReduceMean"}, .legacy = {ReduceFloat, 0})
SD_METHOD(mean, Reducing, reduce_mean, "The mean over the given axes, or over all.")

SD_OP(reduce_max, Reduction, .functor = "Max", .tensorFlow = {"Max"}, .onnx = {"ReduceMax"}, .legacy = {ReduceSame, 1},
      .dx = SD_FORMULA(sharedAmongTies(x, z, g, total)))
SD_METHOD(max, Reducing, reduce_max, "The largest over the given axes, or over all. NaN wins.")

SD_OP(reduce_min, Reduction, .functor = "Min", .tensorFlow = {"Min"}, .onnx = {"ReduceMin"}, .legacy = {ReduceSame, 2},
      .dx = SD_FORMULA(sharedAmongTies(x, z, g, total)))
SD_METHOD(min, Reducing, reduce_min, "The smallest over the given axes, or over all. NaN wins.")

SD_OP(argmax, Reduction, .functor = "ArgMax", .tensorFlow = {"ArgMax"}, .onnx = {"ArgMax"})
SD_METHOD(argMax, Reducing, argmax, "Where the first NaN, or else the first largest, is in C order over those axes.")

SD_OP(argmin, Reduction, .functor = "ArgMin", .tensorFlow = {"ArgMin"}, .onnx = {"ArgMin"})
SD_METHOD(argMin, Reducing, argmin, "Where the first NaN, or else the first smallest, is in C order over those axes.")

SD_OP(reduce_prod, Reduction, .functor = "Product", .tensorFlow = {"Prod"}, .onnx = {"ReduceProd"}, .legacy = {ReduceSame, 3},
      .dx = SD_FORMULA(weighted(g, alongAxes(BuiltIn::product_of_others, x))))
SD_METHOD(prod, Widening, reduce_prod, "The product over the given axes, or over all. Integers widen to 64 bits.")

SD_OP(reduce_norm1, Reduction, .functor = "Norm1", .onnx = {"ReduceL1"}, .legacy = {ReduceFloat, 2},
      .dx = SD_FORMULA(weighted(g, x.sign())))
SD_METHOD(norm1, Reducing, reduce_norm1, "The sum of the absolute values over the given axes, or over all.")

SD_OP(reduce_norm2, Reduction, .functor = "Norm2", .float64Functor = "RangedNorm2", .onnx = {"ReduceL2"},
      .legacy = {ReduceFloat, 3}, .dx = SD_FORMULA(weighted(g, call(BuiltIn::divide_no_nan, {x, z}))))
SD_METHOD(norm2, Reducing, reduce_norm2, "The Euclidean norm over the given axes, or over all.")

SD_OP(reduce_sqnorm, Reduction, .functor = "SquaredNorm", .onnx = {"ReduceSumSquare"}, .legacy = {ReduceFloat, 7},
      .dx = SD_FORMULA(weighted(g, x) * 2))
SD_METHOD(squaredNorm, Reducing, reduce_sqnorm, "The sum of the squares over the given axes, or over all.")

SD_OP(reduce_variance, Reduction, .functor = "Variance", .legacy = {Variance, 0},
      .dx = SD_FORMULA(weighted(g, deviationShare(at)) * 2))
SD_METHOD(variance, Spread, reduce_variance, "The variance over the given axes. If corrected, it divides by n - 1.")

SD_OP(reduce_stdev, Reduction, .functor = "StandardDeviation", .float64Functor = "RangedStandardDeviation",
      .legacy = {Variance, 1}, .dx = SD_FORMULA(weighted(g, call(BuiltIn::divide_no_nan, {deviationShare(at), z}))))
SD_METHOD(stdev, Spread, reduce_stdev, "The square root of the variance.")

SD_OP(reduce_logsumexp, Reduction, .functor = "LogSumExp", .onnx = {"ReduceLogSumExp"},
      .dx = SD_FORMULA(weighted(g, shareOfExponentials(at))))
SD_METHOD(logSumExp, Reducing, reduce_logsumexp, "The logarithm of the sum of exp(x) over the given axes.")

SD_OP(all, Reduction, .functor = "All", .tensorFlow = {"All"}, .legacy = {ReduceBool, 1})
SD_METHOD(all, Reducing, all, "Whether no element is 0, over the given axes or over all.")

SD_OP(any, Reduction, .functor = "Any", .tensorFlow = {"Any"}, .legacy = {ReduceBool, 0})
SD_METHOD(any, Reducing, any, "Whether some element is not 0, over the given axes or over all.")

SD_OP(percentile, Percentile)
SD_METHOD(percentile, Percent, percentile, "The element nearest to that percentile over the given axes, or over all.")

// Shapes

SD_OP(reshape, Reshape, .tensorFlow = {"Reshape"}, .onnx = {"Reshape"})
SD_METHOD(reshape, NewExtents, reshape, "The elements in C order under new extents, of which one may be -1.")

SD_OP(permute, Permute, .tensorFlow = {"Transpose"}, .onnx = {"Transpose"})
SD_METHOD(permute, Axes, permute, "A view whose axis i is the given axis.")

SD_OP(strided_slice, StridedSlice, .tensorFlow = {"StridedSlice"})
SD_METHOD(stridedSlice, Ranges, strided_slice, "A view of the first axes, each as Python's begin:end:step takes it.")

SD_OP(broadcast_to, BroadcastTo, .tensorFlow = {"BroadcastTo"})
SD_METHOD(broadcastTo, Extents, broadcast_to, "A view in which axes are broadcast or added in front.")

SD_OP(concat, Concat, .onnx = {"Concat"})
SD_METHOD(concat, Others, concat, "This and the others, joined along the axis.")

SD_OP(transpose, Permute)
SD_METHOD(transpose, None, transpose, "A view with the axes in reverse order.")

SD_OP(expand_dims, ExpandDims, .tensorFlow = {"ExpandDims"}, .onnx = {"Unsqueeze"})
SD_METHOD(expandDims, Axis, expand_dims, "A view with a new axis of extent 1 at the given place, or at the end.")

SD_OP(squeeze, Squeeze, .tensorFlow = {"Squeeze"}, .onnx = {"Squeeze"})
SD_METHOD(squeeze, AxisList, squeeze, "A view without the given axes of extent 1, or without all such.")

SD_OP(reverse, Reverse, .tensorFlow = {"ReverseV2"})
SD_METHOD(reverse, AxisList, reverse, "A view that runs backwards along the given axes, or along all.")

SD_OP(slice, Slice, .tensorFlow = {"Slice"})
SD_METHOD(block, Box, slice, "A view with a start and a size for each axis. A size of -1 takes the rest.")

SD_OP(stop_gradient, StopGradient, .tensorFlow = {"StopGradient"})
SD_METHOD(stopGradient, None, stop_gradient, "A view through which no gradient flows.")

SD_OP(tile, Tile, .tensorFlow = {"Tile"}, .onnx = {"Tile"})
SD_METHOD(tile, Extents, tile, "Repeated along each axis as often as given.")

SD_OP(stack, Stack, .tensorFlow = {"Pack"})
SD_METHOD(stack, Others, stack, "This and the others, side by side along a new axis.")

SD_OP(unstack, Unstack, .tensorFlow = {"Unpack"})
SD_METHOD(unstack, Slices, unstack, "A view for each index along the axis.")

SD_OP(split, Split, .tensorFlow = {"Split"})
SD_METHOD(split, Parts, split, "Views of equal parts along the axis.")

SD_OP(split_v, SplitBySizes, .tensorFlow = {"SplitV"}, .onnx = {"Split"})
SD_METHOD(splitInto, Sizes, split_v, "Views of parts of the given sizes along the axis. One size may be -1.")

SD_OP(gather, Gather, .tensorFlow = {"GatherV2"}, .onnx = {"Gather"})
SD_METHOD(gather, Indexed, gather, "The slices along the axis that the indices name.")

SD_OP(gather_elements, GatherElements, .onnx = {"GatherElements"})
SD_METHOD(gatherElements, Indexed, gather_elements, "For each index, the element that it names along the axis.")

SD_OP(scatter_add, ScatterAdd)
SD_METHOD(scatterAdd, Updates, scatter_add, "A copy, with the updates added to the slices that the indices name.")

SD_OP(onehot, OneHot, .tensorFlow = {"OneHot"}, .onnx = {"OneHot"})
SD_METHOD(oneHot, Depth, onehot, "In float32 along a new last axis: 1 at each index, and 0 elsewhere.")

SD_OP(triu, UpperTriangle)
SD_METHOD(triu, Diagonal, triu, "With zeros below the given diagonal of the last two axes.")

SD_OP(biasadd, BiasAdd, .tensorFlow = {"BiasAdd"})
SD_METHOD(biasAdd, Operand, biasadd, "x plus a vector along its last axis.")

SD_OP(range, Range, .tensorFlow = {"Range"}, .onnx = {"Range"})
SD_METHOD(rangeTo, Steps, range, "From this one number up to the limit, which is left out.")
SD_OP(fill, Fill, .tensorFlow = {"Fill"})
SD_METHOD(fill, Operand, fill, "An array that has these extents, and y in each element.")
SD_OP(size, Size, .tensorFlow = {"Size"}, .onnx = {"Size"})
SD_METHOD(elementCount, None, size, "The number of elements, in int64.")
SD_OP(shape_of, ShapeOf, .tensorFlow = {"Shape"}, .onnx = {"Shape"})
SD_METHOD(shapeOf, None, shape_of, "The extents, in int64.")
SD_OP(meshgrid, Meshgrid)
SD_METHOD(meshgrid, Grid, meshgrid, "The coordinates of the grid over this vector and the others, as NumPy gives them.")

// Updaters, and their steps, which have no name in the registry

SD_OP(sgd_updater, Sgd)
SD_METHOD(sgdUpdate, Update, sgd_updater, "The step for this gradient. It has no state, and one rate.")
SD_OP(nesterovs_updater, Nesterovs)
SD_METHOD(nesterovsUpdate, Update, nesterovs_updater, "The step and the new velocity. Rates: rate, momentum.")
SD_OP(rms_prop_updater, RmsProp)
SD_METHOD(rmsPropUpdate, Update, rms_prop_updater, "The step and the new mean square. Rates: rate, decay, epsilon.")
SD_OP(ada_grad_updater, AdaGrad)
SD_METHOD(adaGradUpdate, Update, ada_grad_updater, "The step and the new sum of squares. Rates: rate, epsilon.")
SD_OP(adam_updater, Adam)
SD_METHOD(adamUpdate, Update, adam_updater, "The step, the new mean square and mean. Rates: rate, beta1, beta2, epsilon.")

SD_OP(blend, Elementwise, .functor = "Blend", .listed = false, .dx = SD_FORMULA(g * t[0]), .dy = SD_FORMULA(g * t[1]))
SD_OP(blend_square, Elementwise, .functor = "BlendWithSquare", .listed = false,
      .dx = SD_FORMULA(g * t[0]), .dy = SD_FORMULA(g * t[1] * y * 2))
SD_OP(over_root, Elementwise, .functor = "OverRoot", .listed = false, .dx = SD_FORMULA(g * t[0] / (y.sqrt() + t[1])),
      .dy = SD_FORMULA(call(BuiltIn::divide_no_nan, {g * z * -0.5, y + y.sqrt() * t[1]})))

// What only gradients emit. These have no name in the registry, and are rows so that files can hold them.

SD_OP(gather_bp, GatherGradient, .listed = false)
SD_OP(gather_elements_bp, GatherElementsGradient, .listed = false)
SD_OP(maxpool2d_pick, MaxPoolPick, .listed = false)
SD_OP(product_of_others, ProductOfOthers, .functor = "ProductOfOthers", .listed = false)
SD_OP(inverse_permute, InversePermute, .listed = false)
SD_OP(standardize_dx, StandardizeDx, .functor = "StandardizedGradient", .listed = false)
SD_OP(rms_norm_dx, RmsNormDx, .functor = "RmsNormalizedGradient", .listed = false)

// What libnd4j has only as numbers. These have no name in the registry.

SD_OP(reversepow, Elementwise, .functor = "ReversePow", .listed = false)
SD_OP(atan2, Elementwise, .functor = "Atan2", .listed = false)
SD_OP(nand, Elementwise, .functor = "LogicalNot", .listed = false)
SD_OP(fmod, Elementwise, .functor = "FMod", .listed = false,
      .dx = SD_FORMULA(g), .dy = SD_FORMULA(weighted(g, -call(BuiltIn::truncatediv, {x, y}))))
SD_OP(remainder, Elementwise, .functor = "Remainder", .listed = false,
      .dx = SD_FORMULA(g), .dy = SD_FORMULA(weighted(g, (z - x) / y)))

#undef SD_OP
#undef SD_METHOD
