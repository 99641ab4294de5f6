// The two-input ops. Their math is in loops/math; here each gets its names.
#include "libnd4j/Shapes.h"
#include "loops/Job.h"
#include "ops/Elementwise.h"
#include "sd/Ops.h"

namespace sd::ops {
namespace {

[[maybe_unused]] Nd4jStatus forward(const Kernels& kernels, const graph::Context& block) {
  runForward(kernels, {INPUT_VARIABLE(0), INPUT_VARIABLE(1)}, *OUTPUT_VARIABLE(0));
  return Status::OK();
}

[[maybe_unused]] Nd4jStatus backward(const Kernels& kernels, const graph::Context& block) {
  runGradients(kernels, {INPUT_VARIABLE(0), INPUT_VARIABLE(1)}, *INPUT_VARIABLE(2), OUTPUT_VARIABLE(0),
               OUTPUT_VARIABLE(1));
  return Status::OK();
}

[[maybe_unused]] ShapeList gradientShapes(const ShapeList& inputs) {
  const ShapeInfo& x = inputs.shape(0);
  const ShapeInfo& y = inputs.shape(1);
  requireShape(inputs.shape(2), broadcastResult(x, y), "the upstream gradient");
  return SHAPELIST(x.dense(), y.dense());
}

}  // namespace

// FORWARD_OP, OP_WITH_GRADIENT and COMPARISON_OP are followed by the body of the forward op's DECLARE_TYPES.

#define FORWARD_OP(NAME, FUNCTOR)                                                             \
  BROADCASTABLE_OP_IMPL(NAME, 0, 0) { return forward(kernelsOf(FunctorId::FUNCTOR), block); } \
  DECLARE_TYPES(NAME)

#define GRADIENT_OP(NAME, FUNCTOR)                                                                   \
  CUSTOM_OP_IMPL(NAME, 3, 2, false, 0, 0) { return backward(kernelsOf(FunctorId::FUNCTOR), block); } \
  DECLARE_SHAPE_FN(NAME) { return gradientShapes(*inputShape); }                                     \
  DECLARE_TYPES(NAME) { getOpDescriptor()->setOutputsOptional(); }

#define OP_WITH_GRADIENT(NAME, FUNCTOR) \
  GRADIENT_OP(NAME##_bp, FUNCTOR)       \
  FORWARD_OP(NAME, FUNCTOR)

#define COMPARISON_OP(NAME, FUNCTOR)                                                               \
  BROADCASTABLE_BOOL_OP_IMPL(NAME, 0, 0) { return forward(kernelsOf(FunctorId::FUNCTOR), block); } \
  DECLARE_TYPES(NAME)

#if NOT_EXCLUDED(OP_Pow)
OP_WITH_GRADIENT(Pow, Pow) { getOpDescriptor()->setTensorFlowNames({"Pow"})->setOnnxNames({"Pow"}); }
FORWARD_OP(PowDerivative, PowDerivative) {}
#endif

#if NOT_EXCLUDED(OP_add)
OP_WITH_GRADIENT(add, Add) { getOpDescriptor()->setTensorFlowNames({"Add", "AddV2"})->setOnnxNames({"Add"}); }
#endif

#if NOT_EXCLUDED(OP_subtract)
OP_WITH_GRADIENT(subtract, Subtract) { getOpDescriptor()->setTensorFlowNames({"Sub"})->setOnnxNames({"Sub"}); }
DECLARE_SYN(Sub, subtract);
DECLARE_SYN(sub, subtract);
#endif

#if NOT_EXCLUDED(OP_reversesubtract)
OP_WITH_GRADIENT(reversesubtract, ReverseSubtract) {}
DECLARE_SYN(RSub, reversesubtract);
#endif

#if NOT_EXCLUDED(OP_multiply)
OP_WITH_GRADIENT(multiply, Multiply) { getOpDescriptor()->setTensorFlowNames({"Mul"})->setOnnxNames({"Mul"}); }
DECLARE_SYN(Mul, multiply);
#endif

#if NOT_EXCLUDED(OP_squaredsubtract)
OP_WITH_GRADIENT(squaredsubtract, SquaredSubtract) { getOpDescriptor()->setTensorFlowNames({"SquaredDifference"}); }
DECLARE_SYN(squareddifference, squaredsubtract);
#endif

#if NOT_EXCLUDED(OP_divide)
OP_WITH_GRADIENT(divide, Divide) { getOpDescriptor()->setTensorFlowNames({"Div"})->setOnnxNames({"Div"}); }
DECLARE_SYN(Div, divide);
#endif

#if NOT_EXCLUDED(OP_reversedivide)
OP_WITH_GRADIENT(reversedivide, ReverseDivide) {}
DECLARE_SYN(RDiv, reversedivide);
#endif

#if NOT_EXCLUDED(OP_realdiv)
OP_WITH_GRADIENT(realdiv, RealDiv) {
  getOpDescriptor()
      ->setResultType(ResultType::Float)
      ->setAllowedOutputTypes({ALL_FLOATS})
      ->setTensorFlowNames({"RealDiv"})
      ->setOnnxNames({"RealDiv"});
}
DECLARE_SYN(RealDiv, realdiv);
#endif

#if NOT_EXCLUDED(OP_divide_no_nan)
OP_WITH_GRADIENT(divide_no_nan, DivideNoNan) { getOpDescriptor()->setTensorFlowNames({"DivNoNan"}); }
#endif

#if NOT_EXCLUDED(OP_floordiv)
OP_WITH_GRADIENT(floordiv, FloorDiv) {
  getOpDescriptor()->setTensorFlowNames({"FloorDiv"})->setOnnxNames({"FloorDiv"});
}
#endif

#if NOT_EXCLUDED(OP_truncatediv)
OP_WITH_GRADIENT(truncatediv, TruncateDiv) { getOpDescriptor()->setTensorFlowNames({"TruncateDiv"}); }
#endif

#if NOT_EXCLUDED(OP_mod)
OP_WITH_GRADIENT(mod, Mod) { getOpDescriptor()->setTensorFlowNames({"Mod"})->setOnnxNames({"Mod"}); }
#endif

#if NOT_EXCLUDED(OP_floormod)
OP_WITH_GRADIENT(floormod, FloorMod) {
  getOpDescriptor()->setTensorFlowNames({"FloorMod"})->setOnnxNames({"FloorMod"});
}
#endif

#if NOT_EXCLUDED(OP_reversemod)
OP_WITH_GRADIENT(reversemod, ReverseMod) {}
#endif

#if NOT_EXCLUDED(OP_maximum)
OP_WITH_GRADIENT(maximum, MaxPairwise) { getOpDescriptor()->setTensorFlowNames({"Maximum"})->setOnnxNames({"Max"}); }
#endif

#if NOT_EXCLUDED(OP_minimum)
OP_WITH_GRADIENT(minimum, MinPairwise) { getOpDescriptor()->setTensorFlowNames({"Minimum"})->setOnnxNames({"Min"}); }
#endif

#if NOT_EXCLUDED(OP_tf_atan2)
OP_WITH_GRADIENT(tf_atan2, ArcTangent) {
  getOpDescriptor()->setResultType(ResultType::Float)->setTensorFlowNames({"Atan2"});
}
#endif

#if NOT_EXCLUDED(OP_igamma)
OP_WITH_GRADIENT(igamma, IGamma) {
  getOpDescriptor()
      ->setResultType(ResultType::Float)
      ->setAllowedOutputTypes({ALL_FLOATS})
      ->setTensorFlowNames({"Igamma"});
}
#endif

#if NOT_EXCLUDED(OP_igammac)
OP_WITH_GRADIENT(igammac, IGammac) {
  getOpDescriptor()
      ->setResultType(ResultType::Float)
      ->setAllowedOutputTypes({ALL_FLOATS})
      ->setTensorFlowNames({"Igammac"});
}
#endif

#if NOT_EXCLUDED(OP_equals)
COMPARISON_OP(equals, EqualTo) { getOpDescriptor()->setTensorFlowNames({"Equal"})->setOnnxNames({"Equal"}); }
DECLARE_SYN(equal, equals);
#endif

#if NOT_EXCLUDED(OP_not_equals)
COMPARISON_OP(not_equals, NotEqualTo) { getOpDescriptor()->setTensorFlowNames({"NotEqual"}); }
#endif

#if NOT_EXCLUDED(OP_less)
COMPARISON_OP(less, LessThan) { getOpDescriptor()->setTensorFlowNames({"Less"})->setOnnxNames({"Less"}); }
#endif

#if NOT_EXCLUDED(OP_less_equal)
COMPARISON_OP(less_equal, LessThanOrEqual) {
  getOpDescriptor()->setTensorFlowNames({"LessEqual"})->setOnnxNames({"LessOrEqual", "LessEqual"});
}
#endif

#if NOT_EXCLUDED(OP_greater)
COMPARISON_OP(greater, GreaterThan) { getOpDescriptor()->setTensorFlowNames({"Greater"})->setOnnxNames({"Greater"}); }
#endif

#if NOT_EXCLUDED(OP_greater_equal)
COMPARISON_OP(greater_equal, GreaterThanOrEqual) {
  getOpDescriptor()->setTensorFlowNames({"GreaterEqual"})->setOnnxNames({"GreaterOrEqual", "GreaterEqual"});
}
#endif

#if NOT_EXCLUDED(OP_boolean_and)
FORWARD_OP(boolean_and, LogicalAnd) { getOpDescriptor()->setTensorFlowNames({"LogicalAnd"})->setOnnxNames({"And"}); }
#endif

#if NOT_EXCLUDED(OP_boolean_or)
FORWARD_OP(boolean_or, LogicalOr) { getOpDescriptor()->setTensorFlowNames({"LogicalOr"})->setOnnxNames({"Or"}); }
#endif

#if NOT_EXCLUDED(OP_boolean_xor)
FORWARD_OP(boolean_xor, LogicalXor) { getOpDescriptor()->setTensorFlowNames({"LogicalXor"})->setOnnxNames({"Xor"}); }
#endif

#if NOT_EXCLUDED(OP_assign)
// y goes straight to the output's type, and x is not read.
BROADCASTABLE_OP_IMPL(assign, 0, 0) {
  copyArray(*INPUT_VARIABLE(1), *OUTPUT_VARIABLE(0));
  return Status::OK();
}
DECLARE_TYPES(assign) { getOpDescriptor()->setTensorFlowNames({"Assign"})->setOnnxNames({"GivenTensorFill"}); }
DECLARE_SYN(set, assign);
DECLARE_SYN(copy, assign);
GRADIENT_OP(assign_bp, CopyPws)
#endif

}  // namespace sd::ops
