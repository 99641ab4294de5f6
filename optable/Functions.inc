// Functions of each element. Table.inc explains the rows.

// Powers and logarithms

SD_OP(identity, Elementwise, None, .functor = "Identity", .dx = SD_DERIVATIVE(g))
SD_METHOD(identity, identity, "A copy.")
SD_SCHEMA(Cast, (DataType, type, DataType::INHERIT))
SD_OP(cast, Cast, Cast)
SD_METHOD(cast, cast, "A copy in another type.", (Required, type))
SD_METHOD(castTo, cast, "The same, under ND4J's name.", (Required, type))
SD_OP(neg, Elementwise, None, .functor = "Neg", .dx = SD_DERIVATIVE(-g))
SD_METHOD(neg, neg, "-x.")
SD_OP(abs, Elementwise, None, .functor = "Abs", .dx = SD_DERIVATIVE(select(x > 0, g, select(x < 0, -g, 0))))
SD_METHOD(abs, abs, "The absolute value.")
SD_OP(square, Elementwise, None, .functor = "Square", .dx = SD_DERIVATIVE(g * x * 2))
SD_METHOD(square, square, "x times x.")
SD_OP(cube, Elementwise, None, .functor = "Cube", .dx = SD_DERIVATIVE(g * x * x * 3))
SD_METHOD(cube, cube, "x to the power 3.")
SD_OP(sqrt, Elementwise, None, .functor = "Sqrt", .dx = SD_DERIVATIVE(g / (z * 2)))
SD_METHOD(sqrt, sqrt, "The square root.")
SD_OP(rsqrt, Elementwise, None, .functor = "InverseRoot", .dx = SD_DERIVATIVE(g * z / x * -0.5))
SD_METHOD(rsqrt, rsqrt, "1 over the square root.")
SD_OP(reciprocal, Elementwise, None, .functor = "Reciprocal", .dx = SD_DERIVATIVE(g * (-z * z)))
SD_METHOD(reciprocal, reciprocal, "1 / x.")
SD_OP(exp, Elementwise, None, .functor = "Exp", .dx = SD_DERIVATIVE(g * z))
SD_METHOD(exp, exp, "e to the power x.")
SD_OP(expm1, Elementwise, None, .functor = "Expm1", .dx = SD_DERIVATIVE(g * x.exp()))
SD_METHOD(expm1, expm1, "exp(x) - 1, with all its digits near 0.")
SD_OP(log, Elementwise, None, .functor = "Log", .dx = SD_DERIVATIVE(g / x))
SD_METHOD(log, log, "The natural logarithm.")
SD_OP(log1p, Elementwise, None, .functor = "Log1p", .dx = SD_DERIVATIVE(g / (x + 1)))
SD_METHOD(log1p, log1p, "log(1 + x), with all its digits near 0.")
// Narrower types are computed in float64. A float64 is first divided by the nearest power of two, so that log2 is exact at those.
SD_OP(log2, Composite, None, .formula = SD_COMPOSITE(
      const DataType type = floatType(x.dataType());
      const Expression wide = x.as(DataType::DOUBLE);
      if (type != DataType::DOUBLE) return (wide.log() * M_LOG2E).as(type);
      const Expression exponent = (wide.stopGradient().log() * M_LOG2E).rint().clip(-1022, 1022);
      return exponent + (wide * exponent.filledWith(2).pow(-exponent)).log() * M_LOG2E;))
SD_METHOD(log2, log2, "The logarithm to the base 2.")
SD_OP(sigmoid, Elementwise, None, .functor = "Sigmoid", .dx = SD_DERIVATIVE(g * z * (-x).sigmoid()))
SD_METHOD(sigmoid, sigmoid, "1 / (1 + exp(-x)).")
SD_OP(timesoneminus, Elementwise, None, .functor = "TimesOneMinus", .dx = SD_DERIVATIVE(g * (0.5 - x) * 2))
SD_METHOD(timesOneMinus, timesoneminus, "x times 1 - x: the slope of a sigmoid whose value is x.")

// Angles

SD_OP(sin, Elementwise, None, .functor = "Sin", .dx = SD_DERIVATIVE(g * x.cos()))
SD_METHOD(sin, sin, "The sine.")
SD_OP(cos, Elementwise, None, .functor = "Cos", .dx = SD_DERIVATIVE(-g * x.sin()))
SD_METHOD(cos, cos, "The cosine.")
SD_OP(tan, Elementwise, None, .functor = "Tan", .dx = SD_DERIVATIVE(g * (z * z + 1)))
SD_METHOD(tan, tan, "The tangent.")
SD_OP(asin, Elementwise, None, .functor = "ArcSine", .dx = SD_DERIVATIVE(g * (1 - x * x).rsqrt()))
SD_METHOD(asin, asin, "The inverse sine.")
SD_OP(acos, Elementwise, None, .functor = "ArcCosine", .dx = SD_DERIVATIVE(-g * (1 - x * x).rsqrt()))
SD_METHOD(acos, acos, "The inverse cosine.")
SD_OP(atan, Elementwise, None, .functor = "ArcTangentOfSlope", .dx = SD_DERIVATIVE(g / (x * x + 1)))
SD_METHOD(atan, atan, "The inverse tangent.")
SD_OP(sinh, Elementwise, None, .functor = "Sinh", .dx = SD_DERIVATIVE(g * x.cosh()))
SD_METHOD(sinh, sinh, "The hyperbolic sine.")
SD_OP(cosh, Elementwise, None, .functor = "Cosh", .dx = SD_DERIVATIVE(g * x.sinh()))
SD_METHOD(cosh, cosh, "The hyperbolic cosine.")
SD_OP(tanh, Elementwise, None, .functor = "Tanh", .dx = SD_DERIVATIVE(g * (1 - z * z)))
SD_METHOD(tanh, tanh, "The hyperbolic tangent.")
SD_OP(asinh, Elementwise, None, .functor = "ArcSinh", .dx = SD_DERIVATIVE(g * (x * x + 1).rsqrt()))
SD_METHOD(asinh, asinh, "The inverse hyperbolic sine.")
SD_OP(acosh, Elementwise, None, .functor = "ArcCosh", .dx = SD_DERIVATIVE(g * (x * x - 1).rsqrt()))
SD_METHOD(acosh, acosh, "The inverse hyperbolic cosine.")
SD_OP(atanh, Elementwise, None, .functor = "ArcTanh", .dx = SD_DERIVATIVE(g / (1 - x * x)))
SD_METHOD(atanh, atanh, "The inverse hyperbolic tangent.")

// Special functions

SD_OP(erf, Elementwise, None, .functor = "Erf", .dx = SD_DERIVATIVE(g * slopeOfErf(x)))
SD_METHOD(erf, erf, "The error function.")
SD_OP(erfc, Elementwise, None, .functor = "Erfc", .dx = SD_DERIVATIVE(-g * slopeOfErf(x)))
SD_METHOD(erfc, erfc, "1 - erf(x), with all its digits in the tail.")
SD_OP(lgamma, Elementwise, None, .functor = "LogGamma", .dx = SD_DERIVATIVE(g * x.digamma()))
SD_METHOD(lgamma, lgamma, "The logarithm of the absolute value of the gamma function.")
SD_OP(digamma, Elementwise, None, .functor = "Digamma",
      .dx = SD_DERIVATIVE(g * call(BuiltIn::polygamma, {numberLike(1, x), x})))
SD_METHOD(digamma, digamma, "The derivative of lgamma.")
SD_OP(polygamma, Elementwise, None, .functor = "Polygamma", .dx = SD_DERIVATIVE(g * 0),
      .dy = SD_DERIVATIVE(g * (x + 1).polygamma(y)))
SD_BINARY_METHOD(polygamma, polygamma, "The derivative of digamma of order x, at y.")

// Steps

SD_OP(floor, Elementwise, None, .functor = "Floor", .dx = SD_DERIVATIVE(g * 0))
SD_METHOD(floor, floor, "The largest whole number that is at most x.")
SD_OP(ceil, Elementwise, None, .functor = "Ceil", .dx = SD_DERIVATIVE(g * 0))
SD_METHOD(ceil, ceil, "The smallest whole number that is at least x.")
SD_OP(round, Elementwise, None, .functor = "Round", .dx = SD_DERIVATIVE(g * 0))
SD_METHOD(round, round, "The nearest whole number. Halves go away from zero.")
SD_OP(rint, Elementwise, None, .functor = "Rint", .dx = SD_DERIVATIVE(g * 0))
SD_METHOD(rint, rint, "The nearest whole number. Halves go to the even one.")
SD_OP(sign, Elementwise, None, .functor = "Sign", .dx = SD_DERIVATIVE(g * 0))
SD_METHOD(sign, sign, "1 or -1, and x itself for a zero or NaN.")
SD_SCHEMA(Clip, (double, low, -HUGE_VAL), (double, high, HUGE_VAL))
SD_OP(clipbyvalue, Elementwise, Clip, .functor = "Clip", .dx = SD_DERIVATIVE(select(x < t[0] || x > t[1], 0, g)))
SD_METHOD(clip, clipbyvalue, "x, raised to low and then lowered to high.", (Required, low), (Required, high))
