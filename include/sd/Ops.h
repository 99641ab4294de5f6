// The library's op classes. docs/ops.md gives each one's inputs, arguments and error bound.
#pragma once

#include "sd/OpList.h"
#include "sd/OpMacros.h"

namespace sd::ops {

// Pow and Pow_bp, add and add_bp, ...
#define SD_ROW(FUNCTOR, NAME, ...)      \
  DECLARE_BROADCASTABLE_OP(NAME, 0, 0); \
  DECLARE_CUSTOM_OP(NAME##_bp, 3, 2, false, 0, 0);
SD_ARITHMETIC_OPS(SD_ROW)
#undef SD_ROW

DECLARE_BROADCASTABLE_OP(PowDerivative, 0, 0);

#define SD_ROW(FUNCTOR, NAME, ...) DECLARE_BROADCASTABLE_OP(NAME, 0, 0);
SD_LOGICAL_OPS(SD_ROW)
#undef SD_ROW

#define SD_ROW(FUNCTOR, NAME, ...) DECLARE_BROADCASTABLE_BOOL_OP(NAME, 0, 0);
SD_COMPARISON_OPS(SD_ROW)
#undef SD_ROW

// exp and exp_bp, ...
#define SD_ROW(FUNCTOR, NAME)                \
  DECLARE_CUSTOM_OP(NAME, 1, 1, true, 0, 0); \
  DECLARE_CUSTOM_OP(NAME##_bp, 2, 1, true, 0, 0);
SD_UNARY_OPS(SD_ROW)
#undef SD_ROW

DECLARE_CUSTOM_OP(cast, 1, 1, false, 0, 1);
DECLARE_CUSTOM_OP(cast_bp, 2, 1, false, 0, 0);
DECLARE_CUSTOM_OP(select, 3, 1, false, 0, 0);
DECLARE_CUSTOM_OP(select_bp, 4, 2, false, 0, 0);
DECLARE_CUSTOM_OP(reduce_sum, 1, 1, false, 0, 0);
DECLARE_CUSTOM_OP(reduce_sum_bp, 2, 1, false, 0, 0);
DECLARE_CUSTOM_OP(reduce_mean, 1, 1, false, 0, 0);
DECLARE_CUSTOM_OP(reduce_mean_bp, 2, 1, false, 0, 0);
DECLARE_CUSTOM_OP(meshgrid, -1, -1, false, 0, 0);
DECLARE_CUSTOM_OP(percentile, 1, 1, false, 1, -2);

}  // namespace sd::ops
