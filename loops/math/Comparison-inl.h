// Comparisons and logic. They run on scalars, in loops that the compiler vectorises.
#if defined(SD_COMPARISON_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_COMPARISON_INL_H
#undef SD_COMPARISON_INL_H
#else
#define SD_COMPARISON_INL_H
#endif

#include "loops/math/Basics-inl.h"

SD_TARGET_BEGIN

#define SD_TRUTH_FUNCTOR(NAME, RESULT, EXPRESSION) \
  struct NAME : Traits<2, ResultType::RESULT, 1> { \
    template <class V>                             \
    SD_LANES static bool apply(V x, V y) {         \
      return EXPRESSION;                           \
    }                                              \
  }

SD_TRUTH_FUNCTOR(EqualTo, Comparison, x == y);
SD_TRUTH_FUNCTOR(NotEqualTo, Comparison, x != y);
SD_TRUTH_FUNCTOR(LessThan, Comparison, x < y);
SD_TRUTH_FUNCTOR(LessThanOrEqual, Comparison, x <= y);
using GreaterThan = Reversed<LessThan>;
using GreaterThanOrEqual = Reversed<LessThanOrEqual>;
// NaN sorts last.
SD_TRUTH_FUNCTOR(SortsBefore, Comparison, !(x >= y) && x == x);  // NOLINT(misc-redundant-expression)

// Operands arrive as 0 or 1.
SD_TRUTH_FUNCTOR(LogicalAnd, Logical, (x & y) != 0);
SD_TRUTH_FUNCTOR(LogicalOr, Logical, (x | y) != 0);
SD_TRUTH_FUNCTOR(LogicalXor, Logical, x != y);
SD_TRUTH_FUNCTOR(LogicalNot, Logical, (x & y) == 0);

#undef SD_TRUTH_FUNCTOR

SD_TARGET_END

#define SD_FUNCTORS_Comparison(ROW)      \
  ROW(EqualTo, equals)                   \
  ROW(NotEqualTo, not_equals)            \
  ROW(LessThan, always)                  \
  ROW(LessThanOrEqual, less_equal)       \
  ROW(GreaterThan, greater)              \
  ROW(GreaterThanOrEqual, greater_equal) \
  ROW(SortsBefore, run_starts)           \
  ROW(LogicalAnd, boolean_and)           \
  ROW(LogicalOr, boolean_or)             \
  ROW(LogicalXor, boolean_xor)           \
  ROW(LogicalNot, boolean_and)

#endif
