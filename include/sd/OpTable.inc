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
      .dx = SD_FORMULA(g), .dy = SD_FORMULA(g))
SD_METHOD(add, Operand, add, "x + y.")

SD_OP(subtract, Elementwise, .functor = "Subtract", .synonyms = {"Sub", "sub"}, .tensorFlow = {"Sub"}, .onnx = {"Sub"},
      .dx = SD_FORMULA(g), .dy = SD_FORMULA(-g))
SD_METHOD(sub, Operand, subtract, "x - y.")

SD_OP(reversesubtract, Elementwise, .functor = "ReverseSubtract", .synonyms = {"RSub"},
      .dx = SD_FORMULA(-g), .dy = SD_FORMULA(g))
SD_METHOD(rsub, Operand, reversesubtract, "y - x.")

SD_OP(multiply, Elementwise, .functor = "Multiply", .synonyms = {"Mul"}, .tensorFlow = {"Mul"}, .onnx = {"Mul"},
      .dx = SD_FORMULA(g * y), .dy = SD_FORMULA(g * x))
SD_METHOD(mul, Operand, multiply, "x times y.")

SD_OP(squaredsubtract, Elementwise, .functor = "SquaredSubtract", .synonyms = {"squareddifference"},
      .tensorFlow = {"SquaredDifference"}, .dx = SD_FORMULA(g * (x - y) * 2), .dy = SD_FORMULA(g * (y - x) * 2))

SD_OP(Pow, Elementwise, .functor = "Pow", .tensorFlow = {"Pow"}, .onnx = {"Pow"},
      .dx = SD_FORMULA(g * call(BuiltIn::PowDerivative, {x, y})), .dy = SD_FORMULA(g * z * logOfBase(x)))
SD_METHOD(pow, Operand, Pow, "x to the power y.")

SD_OP(PowDerivative, Elementwise, .functor = "PowDerivative", .legacy = {Scalar, 32},
      .dx = SD_FORMULA(weighted(g, y * call(BuiltIn::PowDerivative, {select(x == 0 && y == 0, 1, x), y - 1}))),
      .dy = SD_FORMULA(weighted(g, x.pow(y - 1) + z * logOfBase(x))))

// Division

SD_OP(divide, Elementwise, .functor = "Divide", .synonyms = {"Div"}, .tensorFlow = {"Div"}, .onnx = {"Div"},
      .dx = SD_FORMULA(g / y), .dy = SD_FORMULA(-g * z / y))
SD_METHOD(div, Operand, divide, "x over y. Integers truncate.")

SD_OP(reversedivide, Elementwise, .functor = "ReverseDivide", .synonyms = {"RDiv"},
      .dx = SD_FORMULA(-g * z / x), .dy = SD_FORMULA(g / x))
SD_METHOD(rdiv, Operand, reversedivide, "y over x.")

SD_OP(realdiv, Elementwise, .functor = "RealDiv", .synonyms = {"RealDiv"}, .tensorFlow = {"RealDiv"},
      .onnx = {"RealDiv"}, .floatOutput = true, .dx = SD_FORMULA(g / y), .dy = SD_FORMULA(-g * z / y))

SD_OP(divide_no_nan, Elementwise, .functor = "DivideNoNan", .tensorFlow = {"DivNoNan"},
      .dx = SD_FORMULA(call(BuiltIn::divide_no_nan, {g, y})),
      .dy = SD_FORMULA(call(BuiltIn::divide_no_nan, {-g * z, y})))

SD_OP(floordiv, Elementwise, .functor = "FloorDiv", .tensorFlow = {"FloorDiv"}, .onnx = {"FloorDiv"},
      .dx = SD_FORMULA(g * 0), .dy = SD_FORMULA(g * 0))

SD_OP(truncatediv, Elementwise, .functor = "TruncateDiv", .tensorFlow = {"TruncateDiv"},
      .dx = SD_FORMULA(g * 0), .dy = SD_FORMULA(g * 0))

SD_OP(floormod, Elementwise, .functor = "FloorMod", .tensorFlow = {"FloorMod"}, .onnx = {"FloorMod"},
      .dx = SD_FORMULA(g), .dy = SD_FORMULA(-g * call(BuiltIn::floordiv, {x, y})))

SD_OP(mod, Elementwise, .functor = "Mod", .tensorFlow = {"Mod"}, .onnx = {"Mod"},
      .dx = SD_FORMULA(g), .dy = SD_FORMULA(-g * call(BuiltIn::floordiv, {x, y})))

SD_OP(reversemod, Elementwise, .functor = "ReverseMod",
      .dx = SD_FORMULA(-g * call(BuiltIn::floordiv, {y, x})), .dy = SD_FORMULA(g))

// Choices

SD_OP(maximum, Elementwise, .functor = "MaxPairwise", .tensorFlow = {"Maximum"}, .onnx = {"Max"},
      .dx = SD_FORMULA(shareOfLarger(x, y, g)), .dy = SD_FORMULA(shareOfLarger(y, x, g)))
SD_METHOD(maximum, Operand, maximum, "The larger of x and y. NaN wins.")

SD_OP(minimum, Elementwise, .functor = "MinPairwise", .tensorFlow = {"Minimum"}, .onnx = {"Min"},
      .dx = SD_FORMULA(shareOfLarger(y, x, g)), .dy = SD_FORMULA(shareOfLarger(x, y, g)))
SD_METHOD(minimum, Operand, minimum, "The smaller of x and y. NaN wins.")

SD_OP(select, Elementwise, .functor = "Select", .tensorFlow = {"SelectV2", "Select"}, .onnx = {"Where"},
      .dx = SD_FORMULA(select(condition, g, 0)), .dy = SD_FORMULA(select(condition, 0, g)))

SD_OP(assign, Assign, .functor = "CopyPws", .synonyms = {"set", "copy"}, .tensorFlow = {"Assign"},
      .onnx = {"GivenTensorFill"})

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
SD_OP(boolean_or, Elementwise, .functor = "LogicalOr", .tensorFlow = {"LogicalOr"}, .onnx = {"Or"})
SD_OP(boolean_xor, Elementwise, .functor = "LogicalXor", .tensorFlow = {"LogicalXor"}, .onnx = {"Xor"})

// Functions

SD_OP(identity, Elementwise, .functor = "Identity", .tensorFlow = {"Identity"}, .onnx = {"Identity"},
      .dx = SD_FORMULA(g))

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

SD_OP(tf_atan2, Elementwise, .functor = "ArcTangent", .tensorFlow = {"Atan2"},
      .dx = SD_FORMULA(overSquaredRadius(g * y, x, y)), .dy = SD_FORMULA(overSquaredRadius(-g * x, x, y)))

SD_OP(igamma, Elementwise, .functor = "IGamma", .tensorFlow = {"Igamma"}, .floatOutput = true)
SD_OP(igammac, Elementwise, .functor = "IGammac", .tensorFlow = {"Igammac"}, .floatOutput = true)

// Activations

SD_OP(lrelu, Elementwise, .functor = "LeakyRelu", .tensorFlow = {"LeakyRelu"}, .onnx = {"LeakyRelu"},
      .legacy = {Scalar, 35, "alpha"}, .attributes = {0.01}, .dx = SD_FORMULA(select(x < 0, g * t[0], g)))
SD_METHOD(leakyRelu, Attribute, lrelu, "x, times the given slope where it is negative.")

SD_OP(softmax, Softmax, .tensorFlow = {"Softmax"}, .onnx = {"Softmax"})
SD_METHOD(softmax, Axis, softmax, "exp(x) over its sum along the axis, or along the last.")

// Reductions

SD_OP(reduce_sum, Sum, .tensorFlow = {"Sum"}, .onnx = {"ReduceSum"}, .legacy = {ReduceSame, 0})
SD_METHOD(sum, Counting, reduce_sum, "The sum over the given axes, or over all. Truth values are counted in int64.")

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

SD_OP(percentile, Percentile)

// Shapes

SD_OP(reshape, Reshape, .tensorFlow = {"Reshape"}, .onnx = {"Reshape"})
SD_METHOD(reshape, NewExtents, reshape, "The elements in C order under new extents, of which one may be -1.")

SD_OP(permute, Permute, .tensorFlow = {"Transpose"}, .onnx = {"Transpose"})
SD_METHOD(permute, Axes, permute, "A view whose axis i is the given axis.")
SD_METHOD(transpose, None, permute, "A view with the axes in reverse order.")

SD_OP(strided_slice, StridedSlice, .tensorFlow = {"StridedSlice"})
SD_METHOD(stridedSlice, Ranges, strided_slice, "A view of the first axes, each as Python's begin:end:step takes it.")

SD_OP(broadcast_to, BroadcastTo, .tensorFlow = {"BroadcastTo"})
SD_METHOD(broadcastTo, Extents, broadcast_to, "A view in which axes are stretched or added in front.")

SD_OP(concat, Concat, .onnx = {"Concat"})
SD_METHOD(concat, Others, concat, "This and the others, joined along the axis.")

SD_OP(shape_of, ShapeOf, .tensorFlow = {"Shape"}, .onnx = {"Shape"})
SD_OP(meshgrid, Meshgrid)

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
