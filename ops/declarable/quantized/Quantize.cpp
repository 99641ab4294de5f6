// Between floats and quantised integers, and the products that end in the latter.
#include "ops/declarable/BuiltInDefinition.h"
#include "ops/declarable/quantized/Scales.h"

namespace sd::ops {

Expression alignedScale(const Expression& scale, const Expression& x, const schema::Quantization& p, const char* what) {
  const PartialShape own = scale.shape();
  const PartialShape whole = x.shape();
  if (p.blockSize < 0) refuse("a block cannot have ", p.blockSize, " elements");
  if (own.ranked && own.length() == 1) return own.rank() == 0 ? scale : scale.reshape({});
  const int axis = whole.ranked ? normalizeAxis(p.axis, whole.rank()) : 0;
  const Long extent = whole.ranked ? whole.extents[axis] : kUnknown;
  if (p.blockSize == 0) {
    extentsOfRank(own, 1, "as a scale or a zero point along an axis");
    requireShape(own, PartialShape(own.type, {extent}), what);
    return alongAxis(scale, x, p.axis);
  }
  if (whole.ranked) {
    PartialShape blocks = whole.as(own.type);
    blocks.extents[axis] = extent == kUnknown ? kUnknown : extent / p.blockSize + (extent % p.blockSize == 0 ? 0 : 1);
    requireShape(own, blocks, what);
  }
  return scale.gather(call(BuiltIn::range, {extentOf(x, p.axis)}) / integerBeside(x, p.blockSize), p.axis);
}

namespace {

void requireScaleTypes(DataType scale, DataType zeroPoint) {
  if (!isFloat(scale) || !isInteger(zeroPoint))
    refuseWith(ND4J_STATUS_VALIDATION, "a scale is a float and a zero point an integer, not ", scale, " and ",
               zeroPoint);
}

/// A float that holds both the scale and each quantised number.
DataType typeBetween(DataType scale, DataType quantized) { return promote(computeType(scale), floatType(quantized)); }

/// The cast saturates.
Expression rounded(const Expression& steps, const Expression& zeroPoint) {
  const DataType type = typeBetween(steps.dataType(), zeroPoint.dataType());
  return (steps.rint().as(type) + zeroPoint.as(type)).cast(zeroPoint.dataType());
}

Expressions quantizeFormula(ListView<Expression> inputs, const Parameters& parameters) {
  const auto& p = parameters.as<schema::Quantization>();
  const Expression& x = inputs[0];
  requireScaleTypes(inputs[1].dataType(), inputs[2].dataType());
  const DataType type = isFloat(x.dataType()) ? promote(x.dataType(), inputs[1].dataType()) : inputs[1].dataType();
  const Expression steps = x.as(type) / alignedScale(inputs[1], x, p, "the scale").as(type);
  return {rounded(steps, alignedScale(inputs[2], x, p, "the zero point"))};
}

Expressions dequantizeFormula(ListView<Expression> inputs, const Parameters& parameters) {
  const auto& p = parameters.as<schema::Quantization>();
  const Expression& x = inputs[0];
  const DataType result = inputs[1].dataType();
  requireScaleTypes(result, inputs[2].dataType());
  if (!isInteger(x.dataType())) refuseWith(ND4J_STATUS_VALIDATION, "it takes integers, not ", x.dataType());
  const DataType type = typeBetween(result, x.dataType());
  const Expression steps = x - alignedScale(inputs[2], x, p, "the zero point").as(type);
  return {(steps * alignedScale(inputs[1], x, p, "the scale").as(type)).as(result)};
}

/// The range includes 0, so that 0 is exact. If it has nothing else, the scale is 1.
Expressions dynamicFormula(ListView<Expression> inputs, const Parameters& /*parameters*/) {
  const Expression x = inputs[0].stopGradient().as(computeType(floatType(inputs[0].dataType())));
  const Expression low = x.min().minimum(0);
  const Expression span = x.max().maximum(0) - low;
  const Expression scale = select(span == 0, 1, span / 255);
  const Expression zeroPoint = (-low / scale).rint().cast(DataType::UINT8);
  return {x.quantize(scale, zeroPoint), scale, zeroPoint};
}

// The inputs of a quantised product.
enum QuantizedInput { kX, kXScale, kXZero, kY, kYScale, kYZero, kResultScale, kResultZero, kQuantizedBias };

/// The scales are those of the factors, aligned with the sums.
Expression requantized(const Expression& sums, const Expression& left, const Expression& right,
                       ListView<Expression> inputs) {
  for (const int scale : {kXScale, kYScale, kResultScale})
    requireScaleTypes(inputs[scale].dataType(), inputs[scale + 1].dataType());
  const Expression factor = left * right / inputs[kResultScale].reshape({});
  return rounded(sums * factor.as(sums.dataType()), inputs[kResultZero].reshape({}));
}

Expressions quantizedProductFormula(ListView<Expression> inputs, const Parameters& /*parameters*/) {
  const Expression sums = inputs[kX].matmulInteger(inputs[kY], inputs[kXZero], inputs[kYZero]);
  return {requantized(sums.cast(DataType::FLOAT32), alignedToFactor(inputs[kXScale], true),
                      alignedToFactor(inputs[kYScale], false), inputs)};
}

Expressions quantizedConvolutionFormula(ListView<Expression> inputs, const Parameters& parameters) {
  const schema::Quantization channels{parameters.as<schema::Convolution>().channelsLast ? -1 : 1};
  Expression sums = call(BuiltIn::conv_integer, {inputs[kX], inputs[kY], inputs[kXZero], inputs[kYZero]}, parameters)
                        .cast(DataType::FLOAT32);
  if (inputs.size() > kQuantizedBias)
    sums = sums + alignedScale(inputs[kQuantizedBias], sums, channels, "the bias").as(DataType::FLOAT32);
  return {requantized(sums, inputs[kXScale].reshape({}),
                      alignedScale(inputs[kYScale], sums, channels, "the weights' scale"), inputs)};
}

}  // namespace

Definition defineQuantize(const OpRow& row) { return compositeOf(row, {.inputs = 3}, quantizeFormula); }
Definition defineDequantize(const OpRow& row) { return compositeOf(row, {.inputs = 3}, dequantizeFormula); }

Definition defineDynamicQuantize(const OpRow& row) {
  return compositeOf(row, {.inputs = 1, .outputs = 3}, dynamicFormula);
}

Definition defineQuantizedMatMul(const OpRow& row) { return compositeOf(row, {.inputs = 8}, quantizedProductFormula); }

Definition defineQuantizedConvolution(const OpRow& row) {
  return compositeOf(row, {.inputs = 8, .optionalInputs = 1}, quantizedConvolutionFormula);
}

}  // namespace sd::ops
