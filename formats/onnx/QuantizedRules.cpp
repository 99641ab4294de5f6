// The rules of ONNX's quantised ops, and of those of ONNX Runtime's own that its quantiser writes.

#include "formats/import/Idioms.h"
#include "formats/onnx/Onnx.h"
#include "formats/onnx/Windows.h"
#include "ops/declarable/quantized/Scales.h"

namespace sd::importers::onnx {
namespace {

Expression zeroPointAt(const Node& n, size_t input, DataType otherwise) {
  return n.has(input) ? n[input] : n.constant(NDArray(otherwise, {}));
}

DataType typeIn(const Node& n, const char* attribute, DataType usual) {
  const auto given = n.get<DataType>(attribute, DataType::INHERIT);
  return given == DataType::INHERIT ? usual : given;
}

schema::Quantization quantizationOf(const Node& n) { return {n.integer("axis", 1), n.integer("block_size", 0)}; }

Outputs quantizing(const Node& n) {
  const DataType precision = typeIn(n, "precision", n[1].dataType());
  const Expression zeroPoint = zeroPointAt(n, 2, typeIn(n, "output_dtype", DataType::UINT8));
  return call(n.op, {n[0].as(precision), n[1].as(precision), zeroPoint}, quantizationOf(n));
}

Outputs dequantizing(const Node& n) {
  return call(n.op, {n[0], n[1].as(typeIn(n, "output_dtype", n[1].dataType())), zeroPointAt(n, 2, n[0].dataType())},
              quantizationOf(n));
}

std::vector<Expression> withZeroPoints(const Node& n) {
  return {n[0], n[1], zeroPointAt(n, 2, n[0].dataType()), zeroPointAt(n, 3, n[1].dataType())};
}

/// An array that is followed by its scale and its zero point.
Expression floatsAt(const Node& n, size_t input) {
  return n[input].dequantize(n[input + 1], zeroPointAt(n, input + 2, n[input].dataType()));
}

/// The result's scale is the input `scale`, and its zero point the next.
Expression quantizedAt(const Node& n, const Expression& result, size_t scale) {
  return result.quantize(n[scale], zeroPointAt(n, scale + 1, n[0].dataType()));
}

Outputs quantizedArithmetic(const Node& n) { return quantizedAt(n, call(n.op, {floatsAt(n, 0), floatsAt(n, 3)}), 6); }

Outputs quantizedJoin(const Node& n) {
  std::vector<Expression> parts;
  for (size_t input = 2; input < n.inputCount(); input += 3) parts.push_back(floatsAt(n, input));
  return call(n.op, parts, schema::Concat{.axis = n.integer("axis")}).quantize(n[0], n[1]);
}

Outputs quantizedGlobalMean(const Node& n) {
  const Expression axes = call(BuiltIn::range, {integerBeside(n[0], 2), rankOf(n[0])});
  return quantizedAt(n, overAxes(n.op, floatsAt(n, 0), n.flag("channels_last") ? axes - 1 : axes, true), 3);
}

Outputs quantizedPool(const Node& n) {
  schema::Pool p = poolOf(n);
  p.channelsLast = n.flag("channels_last");
  return quantizedAt(n, call(n.op, {floatsAt(n, 0)}, p), 3);
}

/// Its bias is in the sums' units. Without a scale for its result, that stays float32.
Outputs quantizedGemm(const Node& n) {
  const Expression x = n.flag("transA") ? n[0].transpose() : n[0];
  Expression sums = call(n.op, {x, n[3], n[2], n[5]}, schema::IntegerMatMul{n.flag("transB")}).cast(DataType::FLOAT32);
  if (n.has(6)) sums = sums + n[6].cast(DataType::FLOAT32);
  const Expression z = sums * (n[1] * n[4] * n.number("alpha", 1));
  return n.has(7) ? quantizedAt(n, z, 7) : z;
}

/// Before opset 13, all axes from `axis` on count as one.
Outputs quantizedSoftmax(const Node& n) {
  const Expression x = floatsAt(n, 0);
  const Long axis = n.integer("axis", -1);
  if (n.integer("opset") >= 13) return quantizedAt(n, x.softmax(axis), 3);
  const Expression rows = ops::reshapedTo(x, {ops::lengthBetween(x, 0, axis), ops::lengthBetween(x, axis)});
  return quantizedAt(n, call(BuiltIn::reshape, {rows.softmax(), x.shapeOf()}), 3);
}

Outputs quantizedChoice(const Node& n) {
  return ops::select(n[0], floatsAt(n, 1), floatsAt(n, 4)).quantize(n[7], n[8]);
}

Expression scaledSums(const Node& n, ListView<Expression> operands, const Expression& scale, size_t bias) {
  const Expression z = call(n.op, operands).cast(DataType::FLOAT32) * scale;
  return n.has(bias) ? z + n[bias] : z;
}

Outputs productToFloats(const Node& n) {
  return scaledSums(n, {n[0], n[1], zeroPointAt(n, 4, n[0].dataType()), zeroPointAt(n, 5, n[1].dataType())},
                    ops::alignedToFactor(n[2], true) * n[3], 6);
}

Outputs dynamicProduct(const Node& n) {
  const std::vector<Expression> x = n[0].dynamicQuantize();
  return scaledSums(n, {x[0], n[1], x[2], zeroPointAt(n, 3, n[1].dataType())}, x[1] * n[2], 4);
}

// clang-format off
constexpr auto kQuantizedRules = std::to_array<Rule>({
    {"ConvInteger", BuiltIn::conv_integer, "2-4@10-", SD_WINDOWS "dilations group", SD_RULE(call(n.op, withZeroPoints(n), convolutionOf(n, n[1])))},
    {"DequantizeLinear", BuiltIn::dequantize, "2-3@10-", "axis@13- block_size@21- output_dtype@23-", &dequantizing},
    {"DynamicQuantizeLinear", BuiltIn::dynamic_quantize, "1@11-", "", SD_RULE(n[0].dynamicQuantize())},
    {"MatMulInteger", BuiltIn::matmul_integer, "2-4@10-", "", SD_RULE(call(n.op, withZeroPoints(n)))},
    {"QLinearConv", BuiltIn::quantized_conv, "8-9@10-", SD_WINDOWS "dilations group", SD_RULE(call(n.op, n.inputs(), convolutionOf(n, n[3])))},
    {"QLinearMatMul", BuiltIn::quantized_matmul, "8@10-", "", SD_RULE(call(n.op, n.inputs()))},
    {"QuantizeLinear", BuiltIn::quantize, "2-3@10-", "axis@13- saturate@19- block_size@21- output_dtype@21- precision@23-", &quantizing},
    {"com.microsoft.DequantizeLinear", partly(BuiltIn::dequantize), "2-3", "axis", &dequantizing},
    {"com.microsoft.DynamicQuantizeMatMul", partly(BuiltIn::matmul_integer), "3-5", "", &dynamicProduct},
    {"com.microsoft.MatMulIntegerToFloat", partly(BuiltIn::matmul_integer), "4-7", "", &productToFloats},
    {"com.microsoft.QGemm", partly(BuiltIn::matmul_integer), "6-9", "alpha transA transB", &quantizedGemm},
    {"com.microsoft.QLinearAdd", partly(BuiltIn::add), "7-8", "", &quantizedArithmetic},
    {"com.microsoft.QLinearAveragePool", partly(BuiltIn::avg_pool), "4-5", SD_WINDOWS "ceil_mode channels_last count_include_pad", &quantizedPool},
    {"com.microsoft.QLinearConcat", partly(BuiltIn::concat), "5-", "axis", &quantizedJoin},
    {"com.microsoft.QLinearGlobalAveragePool", partly(BuiltIn::reduce_mean), "5", "channels_last", &quantizedGlobalMean},
    {"com.microsoft.QLinearLeakyRelu", partly(BuiltIn::lrelu), "4-5", "alpha", SD_RULE(quantizedAt(n, floatsAt(n, 0).leakyRelu(n.number("alpha", 0.01F)), 3))},
    {"com.microsoft.QLinearMul", partly(BuiltIn::multiply), "7-8", "", &quantizedArithmetic},
    {"com.microsoft.QLinearSigmoid", partly(BuiltIn::sigmoid), "4-5", "", SD_RULE(quantizedAt(n, floatsAt(n, 0).sigmoid(), 3))},
    {"com.microsoft.QLinearSoftmax", partly(BuiltIn::softmax), "4-5", "axis opset", &quantizedSoftmax},
    {"com.microsoft.QLinearWhere", partly(BuiltIn::select), "9", "", &quantizedChoice},
    {"com.microsoft.QuantizeLinear", partly(BuiltIn::quantize), "2-3", "axis", &quantizing},
});
// clang-format on

}  // namespace

Rules quantizedRules() { return kQuantizedRules; }

}  // namespace sd::importers::onnx
