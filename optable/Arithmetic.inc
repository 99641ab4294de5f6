// Ops on two inputs, which broadcast. Table.inc explains the rows.

// Arithmetic

SD_OP(add, Elementwise, None, .functor = "Add", .passesGradient = {true, true}, .dx = SD_DERIVATIVE(g),
      .dy = SD_DERIVATIVE(g))
SD_BINARY_METHOD(add, add, "x + y.")
SD_OP(subtract, Elementwise, None, .functor = "Subtract", .passesGradient = {true}, .dx = SD_DERIVATIVE(g),
      .dy = SD_DERIVATIVE(-g))
SD_BINARY_METHOD(sub, subtract, "x - y.")
SD_OP(reversesubtract, Elementwise, None, .functor = "ReverseSubtract", .dx = SD_DERIVATIVE(-g), .dy = SD_DERIVATIVE(g))
SD_BINARY_METHOD(rsub, reversesubtract, "y - x.")
SD_OP(multiply, Elementwise, None, .functor = "Multiply", .dx = SD_DERIVATIVE(g * y), .dy = SD_DERIVATIVE(g * x))
SD_BINARY_METHOD(mul, multiply, "x times y.")
SD_OP(squaredsubtract, Elementwise, None, .functor = "SquaredSubtract", .dx = SD_DERIVATIVE(g * (x - y) * 2),
      .dy = SD_DERIVATIVE(g * (y - x) * 2))
SD_BINARY_METHOD(squaredDifference, squaredsubtract, "The square of x - y.")
SD_OP(Pow, Elementwise, None, .functor = "Pow", .dx = SD_DERIVATIVE(g * call(BuiltIn::PowDerivative, {x, y})),
      .dy = SD_DERIVATIVE(g * weighted(z, logOfBase(x))))
SD_BINARY_METHOD(pow, Pow, "x to the power y.")
SD_OP(PowDerivative, Elementwise, None, .functor = "PowDerivative",
      .dx = SD_DERIVATIVE(weighted(g, y * call(BuiltIn::PowDerivative, {select(x == 0 && y == 0, 1, x), y - 1}))),
      .dy = SD_DERIVATIVE(weighted(g, x.pow(y - 1) + z * logOfBase(x))))
SD_BINARY_METHOD(powDerivative, PowDerivative, "y times x to the power y - 1.")

// Division

SD_OP(divide, Elementwise, None, .functor = "Divide", .dx = SD_DERIVATIVE(g / y), .dy = SD_DERIVATIVE(g * (-z / y)))
SD_BINARY_METHOD(div, divide, "x over y. Integers truncate.")
SD_OP(reversedivide, Elementwise, None, .functor = "ReverseDivide", .dx = SD_DERIVATIVE(g * (-z / x)),
      .dy = SD_DERIVATIVE(g / x))
SD_BINARY_METHOD(rdiv, reversedivide, "y over x.")
SD_OP(realdiv, Elementwise, None, .functor = "RealDiv", .floatOutput = true, .dx = SD_DERIVATIVE(g / y),
      .dy = SD_DERIVATIVE(g * (-z / y)))
SD_BINARY_METHOD(realDiv, realdiv, "x over y, as floats.")
SD_OP(divide_no_nan, Elementwise, None, .functor = "DivideNoNan",
      .dx = SD_DERIVATIVE(call(BuiltIn::divide_no_nan, {g, y})),
      .dy = SD_DERIVATIVE(call(BuiltIn::divide_no_nan, {-g * z, y})))
SD_BINARY_METHOD(divNoNan, divide_no_nan, "x over y, and 0 where y is 0.")
SD_OP(floordiv, Elementwise, None, .functor = "FloorDiv", .dx = SD_DERIVATIVE(g * 0), .dy = SD_DERIVATIVE(g * 0))
SD_BINARY_METHOD(floorDiv, floordiv, "x over y, rounded down.")
SD_OP(truncatediv, Elementwise, None, .functor = "TruncateDiv", .dx = SD_DERIVATIVE(g * 0), .dy = SD_DERIVATIVE(g * 0))
SD_BINARY_METHOD(truncateDiv, truncatediv, "x over y, rounded toward zero.")
SD_OP(floormod, Elementwise, None, .functor = "FloorMod", .dx = SD_DERIVATIVE(g),
      .dy = SD_DERIVATIVE(-g * call(BuiltIn::floordiv, {x, y})))
SD_BINARY_METHOD(floorMod, floormod, "The remainder of floorDiv, which has the sign of y.")
SD_OP(mod, Elementwise, None, .functor = "Mod", .dx = SD_DERIVATIVE(g),
      .dy = SD_DERIVATIVE(-g * call(BuiltIn::floordiv, {x, y})))
SD_BINARY_METHOD(mod, mod, "ND4J's remainder: floorMod for floats, and for integers one with the sign of x.")
SD_OP(reversemod, Elementwise, None, .functor = "ReverseMod", .dx = SD_DERIVATIVE(-g * call(BuiltIn::floordiv, {y, x})),
      .dy = SD_DERIVATIVE(g))
SD_BINARY_METHOD(rmod, reversemod, "y mod x.")

// Choices. `where`, the method of select, is in sd/Methods.h.

SD_OP(maximum, Elementwise, None, .functor = "MaxPairwise", .dx = SD_DERIVATIVE(shareOfLarger(x, y, g)),
      .dy = SD_DERIVATIVE(shareOfLarger(y, x, g)))
SD_BINARY_METHOD(maximum, maximum, "The larger of x and y. NaN wins.")
SD_OP(minimum, Elementwise, None, .functor = "MinPairwise", .dx = SD_DERIVATIVE(shareOfLarger(y, x, g)),
      .dy = SD_DERIVATIVE(shareOfLarger(x, y, g)))
SD_BINARY_METHOD(minimum, minimum, "The smaller of x and y. NaN wins.")
SD_OP(select, Elementwise, None, .functor = "Select", .dx = SD_DERIVATIVE(select(condition, g, 0)),
      .dy = SD_DERIVATIVE(select(condition, 0, g)))
SD_OP(assign, Assign, None, .functor = "CopyPws", .passesGradient = {false, true})
SD_BINARY_METHOD(filledWith, assign, "y, broadcast to the shape of x.")

// Functions of two numbers

SD_OP(tf_atan2, Elementwise, None, .functor = "ArcTangent", .dx = SD_DERIVATIVE(overSquaredRadius(g * y, x, y)),
      .dy = SD_DERIVATIVE(overSquaredRadius(-g * x, x, y)))
SD_BINARY_METHOD(atan2, tf_atan2, "The angle of the point with the ordinate x and the abscissa y.")
SD_OP(igamma, Elementwise, None, .functor = "IGamma", .floatOutput = true)
SD_BINARY_METHOD(igamma, igamma, "The regularised lower incomplete gamma function of order x, at y.")
SD_OP(igammac, Elementwise, None, .functor = "IGammac", .floatOutput = true)
SD_BINARY_METHOD(igammac, igammac, "1 - igamma, with all its digits in the tail.")

// Comparisons and logic

SD_OP(equals, Elementwise, None, .functor = "EqualTo")
SD_BINARY_METHOD(eq, equals, "Whether x equals y.")
SD_OP(not_equals, Elementwise, None, .functor = "NotEqualTo")
SD_BINARY_METHOD(neq, not_equals, "Whether x differs from y.")
SD_OP(less, Elementwise, None, .functor = "LessThan")
SD_BINARY_METHOD(lt, less, "Whether x is less than y.")
SD_OP(less_equal, Elementwise, None, .functor = "LessThanOrEqual")
SD_BINARY_METHOD(lte, less_equal, "Whether x is at most y.")
SD_OP(greater, Elementwise, None, .functor = "GreaterThan")
SD_BINARY_METHOD(gt, greater, "Whether x is greater than y.")
SD_OP(greater_equal, Elementwise, None, .functor = "GreaterThanOrEqual")
SD_BINARY_METHOD(gte, greater_equal, "Whether x is at least y.")
SD_OP(isnan, Elementwise, None, .functor = "IsNan")
SD_METHOD(isNaN, isnan, "Whether x is NaN.")
SD_OP(isinf, Elementwise, None, .functor = "IsInfinite")
SD_METHOD(isInfinite, isinf, "Whether x is infinite.")
SD_OP(isfinite, Elementwise, None, .functor = "IsFinite")
SD_METHOD(isFinite, isfinite, "Whether x is neither infinite nor NaN.")
SD_OP(boolean_and, Elementwise, None, .functor = "LogicalAnd")
SD_BINARY_METHOD(logicalAnd, boolean_and, "Whether neither x nor y is 0.")
SD_OP(boolean_or, Elementwise, None, .functor = "LogicalOr")
SD_BINARY_METHOD(logicalOr, boolean_or, "Whether x or y is not 0.")
SD_OP(boolean_xor, Elementwise, None, .functor = "LogicalXor")
SD_BINARY_METHOD(logicalXor, boolean_xor, "Whether just one of x and y is 0.")
SD_OP(boolean_not, Elementwise, None, .functor = "IsZero")
SD_METHOD(logicalNot, boolean_not, "1 where x is 0, and else 0.")

// Bits

SD_OP(bitwise_and, Elementwise, None, .functor = "BitwiseAnd")
SD_BINARY_METHOD(bitwiseAnd, bitwise_and, "The bits that both x and y have.")
SD_OP(bitwise_or, Elementwise, None, .functor = "BitwiseOr")
SD_BINARY_METHOD(bitwiseOr, bitwise_or, "The bits that x or y has.")
SD_OP(bitwise_xor, Elementwise, None, .functor = "BitwiseXor")
SD_BINARY_METHOD(bitwiseXor, bitwise_xor, "The bits that just one of x and y has.")
SD_OP(toggle_bits, Composite, None, .formula = SD_COMPOSITE(return x.bitwiseXor(integerBeside(x, -1).as(x.dataType()));))
SD_METHOD(bitwiseNot, toggle_bits, "The bits that x lacks.")
SD_OP(shift_bits, Elementwise, None, .functor = "ShiftLeft")
SD_BINARY_METHOD(shiftLeft, shift_bits, "x, moved y bits to the left.")
SD_OP(rshift_bits, Elementwise, None, .functor = "ShiftRight")
SD_BINARY_METHOD(shiftRight, rshift_bits, "x, moved y bits to the right. A signed x keeps its sign.")

// What libnd4j has only as numbers

SD_OP(reversepow, Elementwise, None, .functor = "ReversePow", .listed = false)
SD_OP(atan2, Elementwise, None, .functor = "Atan2", .listed = false)
SD_OP(nand, Elementwise, None, .functor = "LogicalNot", .listed = false)
SD_OP(fmod, Elementwise, None, .functor = "FMod", .listed = false, .dx = SD_DERIVATIVE(g),
      .dy = SD_DERIVATIVE(weighted(g, -call(BuiltIn::truncatediv, {x, y}))))
SD_OP(remainder, Elementwise, None, .functor = "Remainder", .listed = false, .dx = SD_DERIVATIVE(g),
      .dy = SD_DERIVATIVE(weighted(g, (z - x) / y)))
