// Every element functor, by family. A family is the header loops/math/<Family>-inl.h, and each back end compiles it by
// itself. A row names the functor and the op that owns it: a build that leaves the op out leaves the functor out too.
#pragma once

// clang-format off

#define SD_FAMILY_Arithmetic(ROW)                \
  ROW(Identity,               identity)          \
  ROW(Add,                    add)               \
  ROW(Subtract,               subtract)          \
  ROW(ReverseSubtract,        reversesubtract)   \
  ROW(Multiply,               multiply)          \
  ROW(SquaredSubtract,        squaredsubtract)   \
  ROW(SquaredReverseSubtract, squaredsubtract)

#define SD_FAMILY_Choice(ROW)                    \
  ROW(MaxPairwise,            maximum)           \
  ROW(MinPairwise,            minimum)           \
  ROW(CopyPws,                assign)            \
  ROW(Select,                 select)

#define SD_FAMILY_Comparison(ROW)                \
  ROW(EqualTo,                equals)            \
  ROW(NotEqualTo,             not_equals)        \
  ROW(LessThan,               less)              \
  ROW(LessThanOrEqual,        less_equal)        \
  ROW(GreaterThan,            greater)           \
  ROW(GreaterThanOrEqual,     greater_equal)     \
  ROW(LogicalAnd,             boolean_and)       \
  ROW(LogicalOr,              boolean_or)        \
  ROW(LogicalXor,             boolean_xor)       \
  ROW(LogicalNot,             boolean_and)

#define SD_FAMILY_Division(ROW)                  \
  ROW(Divide,                 divide)            \
  ROW(ReverseDivide,          reversedivide)     \
  ROW(RealDiv,                realdiv)           \
  ROW(DivideNoNan,            divide_no_nan)     \
  ROW(SafeDivide,             divide_no_nan)     \
  ROW(FloorDiv,               floordiv)          \
  ROW(TruncateDiv,            truncatediv)       \
  ROW(FloorMod,               floormod)          \
  ROW(Mod,                    mod)               \
  ROW(ReverseMod,             reversemod)        \
  ROW(Remainder,              mod)               \
  ROW(FMod,                   mod)

#define SD_FAMILY_Pow(ROW)                       \
  ROW(Pow,                    Pow)               \
  ROW(ReversePow,             Pow)               \
  ROW(PowDerivative,          Pow)

#define SD_FAMILY_ShortPowers(ROW)               \
  ROW(PowByScalar,            Pow)               \
  ROW(ReversePowByScalar,     Pow)               \
  ROW(PowDerivativeByScalar,  Pow)

#define SD_FAMILY_ArcTangent(ROW)                \
  ROW(ArcTangent,             tf_atan2)          \
  ROW(Atan2,                  tf_atan2)

#define SD_FAMILY_IGamma(ROW)                    \
  ROW(IGamma,                 igamma)            \
  ROW(IGammac,                igammac)

#define SD_FAMILY_Unary(ROW)                     \
  ROW(Neg,                    neg)               \
  ROW(Abs,                    abs)               \
  ROW(Square,                 square)            \
  ROW(Sqrt,                   sqrt)              \
  ROW(Exp,                    exp)               \
  ROW(Expm1,                  expm1)             \
  ROW(Log,                    log)               \
  ROW(Log1p,                  log1p)             \
  ROW(Sigmoid,                sigmoid)

/// Calls `FAMILY(name, ARGUMENT)` for each. The build reads this list too.
#define SD_FAMILIES(FAMILY, ARGUMENT) \
  FAMILY(ShortPowers, ARGUMENT)       \
  FAMILY(Division, ARGUMENT)          \
  FAMILY(IGamma, ARGUMENT)            \
  FAMILY(Pow, ARGUMENT)               \
  FAMILY(Arithmetic, ARGUMENT)        \
  FAMILY(Choice, ARGUMENT)            \
  FAMILY(Comparison, ARGUMENT)        \
  FAMILY(ArcTangent, ARGUMENT)        \
  FAMILY(Unary, ARGUMENT)

// clang-format on

#define SD_FUNCTORS_OF(FAMILY, ROW) SD_DETAIL_FUNCTORS_OF(FAMILY, ROW)
#define SD_DETAIL_FUNCTORS_OF(FAMILY, ROW) SD_FAMILY_##FAMILY(ROW)
#define SD_FUNCTORS(ROW) SD_FAMILIES(SD_FUNCTORS_OF, ROW)
