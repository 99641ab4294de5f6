/* The numbered functors of release 0.1, each with one result. Valid C. */
#pragma once

/* clang-format off */

/* z = op(x, y), within `ulps`. */
#define NUMBERED_FUNCTORS(ROW)                                                                                \
  /*  functor                 op               scalar pairwise broadcast x    y   z                   ulps */ \
  ROW(Add,                    add,             0,     0,       0,        -7,  4,  -3,                 0)      \
  ROW(Subtract,               subtract,        1,     6,       1,        -7,  4,  -11,                0)      \
  ROW(Multiply,               multiply,        2,     3,       2,        -7,  4,  -28,                0)      \
  ROW(Divide,                 divide,          3,     2,       3,        -7,  4,  -1.75,              0)      \
  ROW(ReverseDivide,          reversedivide,   4,     11,      4,        4,   7,  1.75,               0)      \
  ROW(ReverseSubtract,        reversesubtract, 5,     5,       5,        -7,  4,  11,                 0)      \
  ROW(MaxPairwise,            maximum,         6,     7,       14,       4,   -7, 4,                  0)      \
  ROW(MinPairwise,            minimum,         13,    8,       13,       -7,  4,  -7,                 0)      \
  ROW(CopyPws,                assign,          14,    1,       6,        -7,  4,  4,                  0)      \
  ROW(Mod,                    mod,             15,    23,      22,       -9,  4,  3,                  0)      \
  ROW(ReverseMod,             reversemod,      16,    21,      20,       4,   -9, 3,                  0)      \
  ROW(TruncateDiv,            truncatediv,     19,    17,      23,       -11, 4,  -2,                 0)      \
  ROW(FloorDiv,               floordiv,        20,    18,      19,       -9,  4,  -3,                 0)      \
  ROW(FloorMod,               floormod,        21,    19,      18,       -9,  4,  3,                  0)      \
  ROW(SquaredSubtract,        squaredsubtract, 22,    20,      17,       -7,  4,  121,                3)      \
  ROW(Pow,                    Pow,             31,    4,       7,        -7,  4,  2401,               0)      \
  ROW(DivideNoNan,            divide_no_nan,   46,    38,      31,       -7,  4,  -1.75,              0)      \
  ROW(IGamma,                 igamma,          47,    39,      32,       1,   2,  0.8646647167633873, 4504)   \
  ROW(IGammac,                igammac,         48,    40,      33,       1,   2,  0.1353352832366127, 4504)   \
  ROW(LogicalOr,              boolean_or,      27,    27,      27,       0,   4,  1,                  0)      \
  ROW(LogicalXor,             boolean_xor,     28,    28,      28,       -7,  4,  0,                  0)      \
  ROW(LogicalAnd,             boolean_and,     30,    30,      30,       0,   4,  0,                  0)      \
  ROW(SafeDivide,             divide_no_nan,   23,    22,      21,       -7,  0,  0,                  0)      \
  ROW(Atan2,                  tf_atan2,        26,    16,      26,       2,   1,  0.4636476090008061, 2)      \
  ROW(LogicalNot,             boolean_and,     29,    29,      29,       0,   0,  1,                  0)      \
  ROW(PowDerivative,          Pow,             32,    31,      34,       3,   4,  108,                4)

/* clang-format on */
