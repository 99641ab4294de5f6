// The ops that are classes. Later ones have only a name, so that they take none from a program's own classes here.
// docs/ops.md gives each one's inputs, arguments and error bound.
#pragma once

#include "sd/OpList.h"
#include "sd/OpMacros.h"

// clang-format off
/// Calls SD_DETAIL_CLASS(name, base) for each.
#define SD_DETAIL_OP_CLASSES                                                                          \
  SD_ARITHMETIC_OPS(SD_DETAIL_BINARY_CLASS) SD_ARITHMETIC_OPS(SD_DETAIL_GRADIENT_CLASS)               \
  SD_LOGICAL_OPS(SD_DETAIL_BINARY_CLASS) SD_COMPARISON_OPS(SD_DETAIL_BINARY_CLASS)                    \
  SD_UNARY_OPS(SD_DETAIL_PLAIN_CLASS) SD_UNARY_OPS(SD_DETAIL_GRADIENT_CLASS)                          \
  SD_DETAIL_CLASS(PowDerivative, BroadcastableOp)                                                     \
  SD_DETAIL_CLASS(cast, DeclarableOp)        SD_DETAIL_CLASS(cast_bp, DeclarableOp)                   \
  SD_DETAIL_CLASS(select, DeclarableOp)      SD_DETAIL_CLASS(select_bp, DeclarableOp)                 \
  SD_DETAIL_CLASS(reduce_sum, DeclarableOp)  SD_DETAIL_CLASS(reduce_sum_bp, DeclarableOp)             \
  SD_DETAIL_CLASS(reduce_mean, DeclarableOp) SD_DETAIL_CLASS(reduce_mean_bp, DeclarableOp)            \
  SD_DETAIL_CLASS(meshgrid, DeclarableOp)    SD_DETAIL_CLASS(percentile, DeclarableOp)
// clang-format on
#define SD_DETAIL_BINARY_CLASS(FUNCTOR, NAME, ...) SD_DETAIL_CLASS(NAME, BroadcastableOp)
#define SD_DETAIL_PLAIN_CLASS(FUNCTOR, NAME, ...) SD_DETAIL_CLASS(NAME, DeclarableOp)
#define SD_DETAIL_GRADIENT_CLASS(FUNCTOR, NAME, ...) SD_DETAIL_CLASS(NAME##_bp, DeclarableOp)

namespace sd::ops {

// Pow and Pow_bp, add and add_bp, exp and exp_bp, ...
// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are class names
#define SD_DETAIL_CLASS(NAME, BASE)          \
  class SD_EXPORT NAME final : public BASE { \
   public:                                   \
    NAME() : BASE(BuiltInName{#NAME}) {}     \
  };
// NOLINTEND(bugprone-macro-parentheses)
SD_DETAIL_OP_CLASSES
#undef SD_DETAIL_CLASS

}  // namespace sd::ops
