// libnd4j's numbers for the ops of two operands, in the scalar, pairwise and broadcast families, and the built-in op
// that each runs. Remainder and FMod have only the scalar numbers 17 and 18 and the pairwise ones 14 and 15.
// SquaredReverseSubtract and ReversePow have only the scalar numbers 44 and 45.
#pragma once

// clang-format off
#define SD_BINARY_OPS(ROW)                                            \
  /*  libnd4j's name   op               scalar pairwise broadcast */  \
  ROW(Add,             add,              0,     0,       0)           \
  ROW(Subtract,        subtract,         1,     6,       1)           \
  ROW(Multiply,        multiply,         2,     3,       2)           \
  ROW(Divide,          divide,           3,     2,       3)           \
  ROW(ReverseDivide,   reversedivide,    4,     11,      4)           \
  ROW(ReverseSubtract, reversesubtract,  5,     5,       5)           \
  ROW(MaxPairwise,     maximum,          6,     7,       14)          \
  ROW(MinPairwise,     minimum,          13,    8,       13)          \
  ROW(CopyPws,         assign,           14,    1,       6)           \
  ROW(Mod,             mod,              15,    23,      22)          \
  ROW(ReverseMod,      reversemod,       16,    21,      20)          \
  ROW(TruncateDiv,     truncatediv,      19,    17,      23)          \
  ROW(FloorDiv,        floordiv,         20,    18,      19)          \
  ROW(FloorMod,        floormod,         21,    19,      18)          \
  ROW(SquaredSubtract, squaredsubtract,  22,    20,      17)          \
  ROW(SafeDivide,      divide_no_nan,    23,    22,      21)          \
  ROW(Atan2,           atan2,            26,    16,      26)          \
  ROW(LogicalOr,       boolean_or,       27,    27,      27)          \
  ROW(LogicalXor,      boolean_xor,      28,    28,      28)          \
  ROW(LogicalNot,      nand,             29,    29,      29)          \
  ROW(LogicalAnd,      boolean_and,      30,    30,      30)          \
  ROW(Pow,             Pow,              31,    4,       7)           \
  ROW(PowDerivative,   PowDerivative,    32,    31,      34)          \
  ROW(DivideNoNan,     divide_no_nan,    46,    38,      31)          \
  ROW(IGamma,          igamma,           47,    39,      32)          \
  ROW(IGammac,         igammac,          48,    40,      33)
// clang-format on
