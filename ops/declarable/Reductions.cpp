// reduce_sum and reduce_mean. A sum is a copy into a stretched output, and its gradient a copy from a stretched input.
#include "ops/declarable/Reductions.h"

#include "libnd4j/Types.h"
#include "ops/Elementwise.h"
#include "sd/Ops.h"

namespace sd::ops {

ReducedAxes axesOf(const graph::Context& block, int axesInput) {
  const ShapeInfo& x = INPUT_VARIABLE(0)->shape();
  if (block.width() <= axesInput) return {x, *block.getIArguments()};
  const NDArray& axes = *INPUT_VARIABLE(axesInput);
  if (axes.lengthOf() > kMaxRank || (!axes.isEmpty() && !isInteger(axes.dataType()))) {
    refuse("the axes must be at most ", kMaxRank, " integers, not ", axes.shape());
  }
  return {x, axes.toVector<Long>()};
}

bool keepsDims(const Arguments& arguments) {
  if (!arguments.b.empty()) return arguments.b[0];
  return !arguments.t.empty() && arguments.t[0] != 0;
}

Job sumJob(const NDArray& source, const NDArray& target, bool asFloats, Long divisor) {
  const DataType type = source.dataType();
  Job job = copyJob(source, target);
  job.computeType = isFloat(type)    ? computeType(type)
                    : asFloats       ? DataType::DOUBLE
                    : isSigned(type) ? DataType::INT64
                                     : DataType::UINT64;
  job.termType = job.computeType;
  job.shape = &source.shape();
  job.divisor = static_cast<double>(divisor);
  return job;
}

namespace {

enum class Reduction { Sum, Mean };

[[maybe_unused]] ShapeList resultShape(Reduction reduction, const graph::Context& block) {
  const DataType type = INPUT_VARIABLE(0)->dataType();
  return SHAPELIST(ShapeInfo(reduction == Reduction::Mean ? floatType(type) : type,
                             axesOf(block, 1).resultExtents(keepsDims(block.arguments()))));
}

[[maybe_unused]] Nd4jStatus forward(Reduction reduction, const graph::Context& block) {
  const ReducedAxes axes = axesOf(block, 1);
  const bool mean = reduction == Reduction::Mean;
  const NDArray z = OUTPUT_VARIABLE(0)->reshape(axes.resultExtents(true));
  run(sumJob(*INPUT_VARIABLE(0), z, mean, mean ? axes.sliceLength() : 1));
  return Status::OK();
}

[[maybe_unused]] ShapeList gradientShape(const graph::Context& block) {
  const ShapeInfo& g = INPUT_VARIABLE(1)->shape();
  requireShape(g, ShapeInfo(g.dataType(), axesOf(block, 2).resultExtents(keepsDims(block.arguments()))),
               "the upstream gradient");
  return SHAPELIST(INPUT_VARIABLE(0)->shape().dense());
}

[[maybe_unused]] Nd4jStatus backward(Reduction reduction, const graph::Context& block) {
  const NDArray& dx = *OUTPUT_VARIABLE(0);
  requireFloatGradient(*INPUT_VARIABLE(0), &dx);
  if (dx.isEmpty()) return Status::OK();
  const ReducedAxes axes = axesOf(block, 2);
  const NDArray g = INPUT_VARIABLE(1)->reshape(axes.resultExtents(true));
  if (reduction == Reduction::Sum) {
    copyArray(g, dx);
  } else {
    const NDArray share = NDArray::uninitialized(g.shape().denseAs(dx.dataType()), g.device());
    run(sumJob(g, share, true, axes.sliceLength()));
    copyArray(share, dx);
  }
  return Status::OK();
}

}  // namespace

#define REDUCTION_OP(NAME, KIND, TENSORFLOW, ONNX)                                                   \
  CUSTOM_OP_IMPL(NAME, 1, 1, false, 0, 0) { return forward(Reduction::KIND, block); }                \
  DECLARE_SHAPE_FN(NAME) { return resultShape(Reduction::KIND, block); }                             \
  DECLARE_TYPES(NAME) {                                                                              \
    getOpDescriptor()->setOptionalInputs(1)->setTensorFlowNames({TENSORFLOW})->setOnnxNames({ONNX}); \
  }                                                                                                  \
  CUSTOM_OP_IMPL(NAME##_bp, 2, 1, false, 0, 0) { return backward(Reduction::KIND, block); }          \
  DECLARE_SHAPE_FN(NAME##_bp) { return gradientShape(block); }                                       \
  DECLARE_TYPES(NAME##_bp) { getOpDescriptor()->setOptionalInputs(1); }

#if NOT_EXCLUDED(OP_reduce_sum)
REDUCTION_OP(reduce_sum, Sum, "Sum", "ReduceSum")
#endif

#if NOT_EXCLUDED(OP_reduce_mean)
REDUCTION_OP(reduce_mean, Mean, "Mean", "ReduceMean")
#endif

}  // namespace sd::ops
