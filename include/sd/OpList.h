// The ops that have a class in sd::ops, and the functors that have a number. Programs hold these lists and numbers.
// A row has the functor, the op that owns it, and libnd4j's numbers for it, or one of our own, from 1000 up, where
// libnd4j has none. New ops go into sd/OpTable.inc alone.
#pragma once

// clang-format off

/// Two-input ops that have a `_bp`.
#define SD_ARITHMETIC_OPS(ROW)                                               \
  /*  functor                 op               scalar pairwise broadcast */  \
  ROW(Add,                    add,              0,     0,       0)           \
  ROW(Subtract,               subtract,         1,     6,       1)           \
  ROW(Multiply,               multiply,         2,     3,       2)           \
  ROW(Divide,                 divide,           3,     2,       3)           \
  ROW(ReverseDivide,          reversedivide,    4,     11,      4)           \
  ROW(ReverseSubtract,        reversesubtract,  5,     5,       5)           \
  ROW(MaxPairwise,            maximum,          6,     7,       14)          \
  ROW(MinPairwise,            minimum,          13,    8,       13)          \
  ROW(CopyPws,                assign,           14,    1,       6)           \
  ROW(Mod,                    mod,              15,    23,      22)          \
  ROW(ReverseMod,             reversemod,       16,    21,      20)          \
  ROW(TruncateDiv,            truncatediv,      19,    17,      23)          \
  ROW(FloorDiv,               floordiv,         20,    18,      19)          \
  ROW(FloorMod,               floormod,         21,    19,      18)          \
  ROW(SquaredSubtract,        squaredsubtract,  22,    20,      17)          \
  ROW(Pow,                    Pow,              31,    4,       7)           \
  ROW(DivideNoNan,            divide_no_nan,    46,    38,      31)          \
  ROW(IGamma,                 igamma,           47,    39,      32)          \
  ROW(IGammac,                igammac,          48,    40,      33)          \
  ROW(RealDiv,                realdiv,          1000,  1000,    1000)        \
  ROW(ArcTangent,             tf_atan2,         1001,  1001,    1001)

/// Two-input ops on truth values.
#define SD_LOGICAL_OPS(ROW)                                                  \
  ROW(LogicalOr,              boolean_or,       27,    27,      27)          \
  ROW(LogicalXor,             boolean_xor,      28,    28,      28)          \
  ROW(LogicalAnd,             boolean_and,      30,    30,      30)

/// Two-input functors that come with another op and are reached by number.
#define SD_NUMBERED_OPS(ROW)                                                 \
  ROW(Remainder,              mod,              17,    14,      1002)        \
  ROW(FMod,                   mod,              18,    15,      1003)        \
  ROW(SafeDivide,             divide_no_nan,    23,    22,      21)          \
  ROW(Atan2,                  tf_atan2,         26,    16,      26)          \
  ROW(LogicalNot,             boolean_and,      29,    29,      29)          \
  ROW(PowDerivative,          Pow,              32,    31,      34)          \
  ROW(SquaredReverseSubtract, squaredsubtract,  44,    1004,    1004)        \
  ROW(ReversePow,             Pow,              45,    1005,    1005)

/// Comparisons, with their number in libnd4j's Bool families.
#define SD_COMPARISON_OPS(ROW)                                               \
  ROW(EqualTo,                equals,           0)                           \
  ROW(GreaterThan,            greater,          1)                           \
  ROW(LessThan,               less,             2)                           \
  ROW(GreaterThanOrEqual,     greater_equal,    4)                           \
  ROW(NotEqualTo,             not_equals,       6)                           \
  ROW(LessThanOrEqual,        less_equal,       11)

/// One-input ops, each with a `_bp`.
#define SD_UNARY_OPS(ROW)                                                    \
  ROW(Neg,                    neg)                                           \
  ROW(Abs,                    abs)                                           \
  ROW(Square,                 square)                                        \
  ROW(Sqrt,                   sqrt)                                          \
  ROW(Exp,                    exp)                                           \
  ROW(Expm1,                  expm1)                                         \
  ROW(Log,                    log)                                           \
  ROW(Log1p,                  log1p)                                         \
  ROW(Sigmoid,                sigmoid)                                       \
  ROW(Identity,               identity)

#define SD_TERNARY_OPS(ROW)                                                  \
  ROW(Select,                 select)

// clang-format on

#define SD_BINARY_OPS(ROW) SD_ARITHMETIC_OPS(ROW) SD_LOGICAL_OPS(ROW) SD_NUMBERED_OPS(ROW)
#define SD_ALL_FUNCTORS(ROW) SD_BINARY_OPS(ROW) SD_COMPARISON_OPS(ROW) SD_UNARY_OPS(ROW) SD_TERNARY_OPS(ROW)
