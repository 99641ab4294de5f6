// select(condition, x, y), with all three broadcast.
#include "libnd4j/Shapes.h"
#include "ops/Elementwise.h"
#include "sd/Ops.h"

#if NOT_EXCLUDED(OP_select)
namespace sd::ops {
namespace {

ShapeInfo resultShape(const ShapeList& inputs) {
  const ShapeInfo operands = broadcastResult(inputs.shape(1), inputs.shape(2));
  return broadcastShapes(operands, inputs.shape(0), operands.dataType());
}

}  // namespace

CUSTOM_OP_IMPL(select, 3, 1, false, 0, 0) {
  runForward(kernelsOf(FunctorId::Select), {INPUT_VARIABLE(0), INPUT_VARIABLE(1), INPUT_VARIABLE(2)},
             *OUTPUT_VARIABLE(0));
  return Status::OK();
}
DECLARE_SHAPE_FN(select) { return SHAPELIST(resultShape(*inputShape)); }
DECLARE_TYPES(select) { getOpDescriptor()->setTensorFlowNames({"SelectV2", "Select"})->setOnnxNames({"Where"}); }

CUSTOM_OP_IMPL(select_bp, 4, 2, false, 0, 0) {
  runGradients(kernelsOf(FunctorId::Select), {INPUT_VARIABLE(0), INPUT_VARIABLE(1), INPUT_VARIABLE(2)},
               *INPUT_VARIABLE(3), OUTPUT_VARIABLE(0), OUTPUT_VARIABLE(1));
  return Status::OK();
}
DECLARE_SHAPE_FN(select_bp) {
  requireShape(inputShape->shape(3), resultShape(*inputShape), "the upstream gradient");
  return SHAPELIST(inputShape->shape(1).dense(), inputShape->shape(2).dense());
}
DECLARE_TYPES(select_bp) { getOpDescriptor()->setOutputsOptional(); }

}  // namespace sd::ops
#endif
