// The one-input ops, and cast.
#include "libnd4j/Shapes.h"
#include "libnd4j/Types.h"
#include "loops/Job.h"
#include "ops/Elementwise.h"
#include "sd/Ops.h"

namespace sd::ops {
namespace {

[[maybe_unused]] Nd4jStatus forward(FunctorId row, const graph::Context& block) {
  runForward(kernelsOf(row), {INPUT_VARIABLE(0)}, *OUTPUT_VARIABLE(0));
  return Status::OK();
}

[[maybe_unused]] Nd4jStatus backward(FunctorId row, const graph::Context& block) {
  runGradients(kernelsOf(row), {INPUT_VARIABLE(0)}, *INPUT_VARIABLE(1), OUTPUT_VARIABLE(0), nullptr);
  return Status::OK();
}

[[maybe_unused]] ShapeList resultShape(FunctorId row, const ShapeInfo& x) {
  return SHAPELIST(x.denseAs(resultTypeOf(x.dataType(), kernelsOf(row).resultType)));
}

[[maybe_unused]] ShapeList gradientShape(const ShapeList& inputs) {
  const ShapeInfo& x = inputs.shape(0);
  requireShape(inputs.shape(1), x, "the upstream gradient");
  return SHAPELIST(x.dense());
}

}  // namespace

/// Defines NAME and NAME_bp, and is followed by the body of NAME's DECLARE_TYPES.
#define UNARY_OP(NAME, FUNCTOR)                                                               \
  CUSTOM_OP_IMPL(NAME##_bp, 2, 1, true, 0, 0) { return backward(FunctorId::FUNCTOR, block); } \
  DECLARE_SHAPE_FN(NAME##_bp) { return gradientShape(*inputShape); }                          \
  DECLARE_TYPES(NAME##_bp) {}                                                                 \
  CUSTOM_OP_IMPL(NAME, 1, 1, true, 0, 0) { return forward(FunctorId::FUNCTOR, block); }       \
  DECLARE_SHAPE_FN(NAME) { return resultShape(FunctorId::FUNCTOR, inputShape->shape(0)); }    \
  DECLARE_TYPES(NAME)

#if NOT_EXCLUDED(OP_identity)
UNARY_OP(identity, Identity) { getOpDescriptor()->setTensorFlowNames({"Identity"})->setOnnxNames({"Identity"}); }
#endif

#if NOT_EXCLUDED(OP_neg)
UNARY_OP(neg, Neg) { getOpDescriptor()->setTensorFlowNames({"Neg"})->setOnnxNames({"Neg"}); }
#endif

#if NOT_EXCLUDED(OP_abs)
UNARY_OP(abs, Abs) { getOpDescriptor()->setTensorFlowNames({"Abs"})->setOnnxNames({"Abs"}); }
#endif

#if NOT_EXCLUDED(OP_square)
UNARY_OP(square, Square) { getOpDescriptor()->setTensorFlowNames({"Square"}); }
#endif

#if NOT_EXCLUDED(OP_sqrt)
UNARY_OP(sqrt, Sqrt) { getOpDescriptor()->setTensorFlowNames({"Sqrt"})->setOnnxNames({"Sqrt"}); }
#endif

#if NOT_EXCLUDED(OP_exp)
UNARY_OP(exp, Exp) { getOpDescriptor()->setTensorFlowNames({"Exp"})->setOnnxNames({"Exp"}); }
#endif

#if NOT_EXCLUDED(OP_expm1)
UNARY_OP(expm1, Expm1) { getOpDescriptor()->setTensorFlowNames({"Expm1"}); }
#endif

#if NOT_EXCLUDED(OP_log)
UNARY_OP(log, Log) { getOpDescriptor()->setTensorFlowNames({"Log"})->setOnnxNames({"Log"}); }
#endif

#if NOT_EXCLUDED(OP_log1p)
UNARY_OP(log1p, Log1p) { getOpDescriptor()->setTensorFlowNames({"Log1p"}); }
#endif

#if NOT_EXCLUDED(OP_sigmoid)
UNARY_OP(sigmoid, Sigmoid) { getOpDescriptor()->setTensorFlowNames({"Sigmoid"})->setOnnxNames({"Sigmoid"}); }
#endif

#if NOT_EXCLUDED(OP_cast)
CUSTOM_OP_IMPL(cast, 1, 1, false, 0, 1) {
  Job job = copyJob(*INPUT_VARIABLE(0), *OUTPUT_VARIABLE(0));
  job.outputs[0].via = dataTypeFromNumber(I_ARG(0));
  run(job);
  return Status::OK();
}
DECLARE_SHAPE_FN(cast) { return SHAPELIST(inputShape->shape(0).denseAs(dataTypeFromNumber(I_ARG(0)))); }
DECLARE_TYPES(cast) { getOpDescriptor()->setTensorFlowNames({"Cast"})->setOnnxNames({"Cast"}); }
DECLARE_SYN(Cast, cast);

CUSTOM_OP_IMPL(cast_bp, 2, 1, false, 0, 0) {
  requireFloatGradient(*INPUT_VARIABLE(0), OUTPUT_VARIABLE(0));
  copyArray(*INPUT_VARIABLE(1), *OUTPUT_VARIABLE(0));
  return Status::OK();
}
DECLARE_SHAPE_FN(cast_bp) { return gradientShape(*inputShape); }
DECLARE_TYPES(cast_bp) {}
#endif

}  // namespace sd::ops
