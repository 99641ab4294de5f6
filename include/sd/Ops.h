// The ops that are classes. The others have only a name, so that they take none from a program's own classes here.
// docs/ops.md gives each one's inputs, arguments and error bound.
#pragma once

#include "sd/OpMacros.h"

namespace sd::ops {

// clang-format off
/// BINARY(name) for a BroadcastableOp, and PLAIN(name) for any other.
#define SD_DETAIL_OP_CLASSES(BINARY, PLAIN)                                                           \
  BINARY(add) PLAIN(add_bp) BINARY(subtract) PLAIN(subtract_bp) BINARY(multiply) PLAIN(multiply_bp)   \
  BINARY(divide) PLAIN(divide_bp) BINARY(reversedivide) PLAIN(reversedivide_bp)                       \
  BINARY(reversesubtract) PLAIN(reversesubtract_bp) BINARY(squaredsubtract) PLAIN(squaredsubtract_bp) \
  BINARY(maximum) PLAIN(maximum_bp) BINARY(minimum) PLAIN(minimum_bp) BINARY(assign) PLAIN(assign_bp) \
  BINARY(mod) PLAIN(mod_bp) BINARY(reversemod) PLAIN(reversemod_bp) BINARY(floormod) PLAIN(floormod_bp) \
  BINARY(truncatediv) PLAIN(truncatediv_bp) BINARY(floordiv) PLAIN(floordiv_bp)                       \
  BINARY(divide_no_nan) PLAIN(divide_no_nan_bp) BINARY(realdiv) PLAIN(realdiv_bp)                     \
  BINARY(Pow) PLAIN(Pow_bp) BINARY(PowDerivative) BINARY(tf_atan2) PLAIN(tf_atan2_bp)                 \
  BINARY(igamma) PLAIN(igamma_bp) BINARY(igammac) PLAIN(igammac_bp)                                   \
  BINARY(boolean_or) BINARY(boolean_xor) BINARY(boolean_and) BINARY(equals) BINARY(not_equals)        \
  BINARY(greater) BINARY(greater_equal) BINARY(less) BINARY(less_equal)                               \
  PLAIN(neg) PLAIN(neg_bp) PLAIN(abs) PLAIN(abs_bp) PLAIN(square) PLAIN(square_bp)                    \
  PLAIN(sqrt) PLAIN(sqrt_bp) PLAIN(exp) PLAIN(exp_bp) PLAIN(expm1) PLAIN(expm1_bp)                    \
  PLAIN(log) PLAIN(log_bp) PLAIN(log1p) PLAIN(log1p_bp) PLAIN(sigmoid) PLAIN(sigmoid_bp)              \
  PLAIN(identity) PLAIN(identity_bp) PLAIN(cast) PLAIN(cast_bp) PLAIN(select) PLAIN(select_bp)        \
  PLAIN(reduce_sum) PLAIN(reduce_sum_bp) PLAIN(reduce_mean) PLAIN(reduce_mean_bp)                     \
  PLAIN(meshgrid) PLAIN(percentile)
// clang-format on

// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are class names
#define SD_DETAIL_CLASS(NAME, BASE)          \
  class SD_EXPORT NAME final : public BASE { \
   public:                                   \
    NAME() : BASE(BuiltInName{#NAME}) {}     \
  };
// NOLINTEND(bugprone-macro-parentheses)
#define SD_DETAIL_BINARY_CLASS(NAME) SD_DETAIL_CLASS(NAME, BroadcastableOp)
#define SD_DETAIL_PLAIN_CLASS(NAME) SD_DETAIL_CLASS(NAME, DeclarableOp)
SD_DETAIL_OP_CLASSES(SD_DETAIL_BINARY_CLASS, SD_DETAIL_PLAIN_CLASS)

}  // namespace sd::ops
