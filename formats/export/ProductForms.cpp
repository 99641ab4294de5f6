// The forms of matrix products, and of quantised numbers.
#include <numeric>

#include "formats/export/Form.h"

namespace sd::exporters {
namespace {

/// Swaps the last two axes. A vector stays as it is.
Expression transposedIf(bool transposes, const Expression& x) {
  if (!transposes || rankNeededOf(x) < 2) return x;
  std::vector<int> order(x.shape().rank());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[order.size() - 2], order.back());
  return x.permute(order);
}

Outputs matrixProduct(const Node& n) {
  const auto& p = n.as<schema::MatMul>();
  const Expression x = n[0].as(portableType(n.type()));
  const Expression y = n[1].as(portableType(n.type()));
  if (p.transposeResult) {
    schema::MatMul plain = p;
    plain.transposeResult = false;
    return transposedIf(rankNeededOf(x) > 1 && rankNeededOf(y) > 1, call(n.op, n.inputs, plain));
  }
  const bool areMatrices = isFloat(n.type()) && x.shape().rank() == 2 && y.shape().rank() == 2;
  const Expression z = areMatrices && (p.transposeX || p.transposeY)
                           ? n.write("Gemm", {x, y}, {{"transA", Long{p.transposeX}}, {"transB", Long{p.transposeY}}})
                           : n.write("MatMul", {transposedIf(p.transposeX, x), transposedIf(p.transposeY, y)});
  return p.alpha == 1 ? z : z * p.alpha;
}

Outputs sumOfProducts(const Node& n) {
  Inputs operands;
  for (const Expression& input : n.inputs) operands.emplace_back(input.as(portableType(computeType(n.type()))));
  return n.write("Einsum", operands, {{"equation", ops::textOf(n.as<schema::Einsum>().equation)}});
}

Outputs contraction(const Node& n) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz";
  const auto& p = n.as<schema::TensorDot>();
  const int leftRank = rankNeededOf(n[0]);
  const int rightRank = rankNeededOf(n[1]);
  if (leftRank + rightRank > std::ssize(kLetters)) throw NoForm{" for more than 26 axes"};
  const std::string left(kLetters.substr(0, leftRank));
  std::string right(kLetters.substr(leftRank, rightRank));
  std::string result = left + right;
  const bool isListed = !p.axesOfX.empty();
  for (Long pair = 0; pair < (isListed ? std::ssize(p.axesOfX) : p.count); ++pair) {
    const char summed = left[normalizeAxis(isListed ? p.axesOfX[pair] : pair - p.count, leftRank)];
    std::erase(result, summed);
    std::erase(result, std::exchange(right[normalizeAxis(isListed ? p.axesOfY[pair] : pair, rightRank)], summed));
  }
  return call(BuiltIn::einsum, n.inputs, schema::Einsum{ops::codesOf(concatenate(left, ',', right, "->", result))});
}

/// One number has rank 0 in ONNX.
Expression numberOrArray(const Expression& x) { return x.shape().length() == 1 ? x.reshape({}) : x; }

/// ONNX wants the scale and the zero point in one shape.
Expression withScales(const Node& n, const Expression& x, DataType scaleType, DataType resultType) {
  const auto& p = n.as<schema::Quantization>();
  Expression scale = numberOrArray(n[1]).as(scaleType);
  Expression zeroPoint = numberOrArray(n[2]);
  if (scale.shape().isScalar() && !zeroPoint.shape().isScalar())
    scale = call(BuiltIn::broadcast_to, {scale, zeroPoint.shapeOf()});
  if (zeroPoint.shape().isScalar()) zeroPoint = call(BuiltIn::broadcast_to, {zeroPoint, scale.shapeOf()});
  const Attributes along{{"axis", p.axis}, {"block_size", p.blockSize}};
  return n.write(n.form.onnxOp, {x, scale, zeroPoint}, scale.shape().isScalar() ? Attributes() : along, resultType);
}

Outputs quantizing(const Node& n) {
  const DataType x = n[0].dataType();
  const DataType type = portableType(isFloat(x) ? promote(x, n[1].dataType()) : n[1].dataType());
  if (type == DataType::DOUBLE || sizeOf(n.type()) > 2) throw NoForm{concatenate(" from ", type, " to ", n.type())};
  return withScales(n, n[0].as(type), type, n.type());
}

/// ONNX's int32 has no zero point.
Outputs dequantizing(const Node& n) {
  const DataType type = n[0].dataType();
  const bool suits = type == n[2].dataType() && (sizeOf(type) <= 2 || (type == DataType::INT32 && isAlways(n[2], 0)));
  if (!suits || n.type() == DataType::DOUBLE) return n.formula();
  return withScales(n, n[0], portableType(n.type()), portableType(n.type()));
}

Outputs dynamicQuantizing(const Node& n) {
  if (n.results[1].type != DataType::FLOAT32) return n.formula();
  return n.exporter().addNode("DynamicQuantizeLinear", {n[0].as(DataType::FLOAT32)}, {}, n.results);
}

Outputs integerProduct(const Node& n) {
  if (n.has(4)) return n.formula();
  const bool transposes = n.as<schema::IntegerMatMul>().transposeY;
  const Inputs inputs{n[0], transposedIf(transposes, n[1]), numberOrArray(n[2]),
                      transposedIf(transposes, numberOrArray(n[3]))};
  return n.write("MatMulInteger", inputs, {}, DataType::INT32);
}

Outputs quantizedProduct(const Node& n) {
  return n.write("QLinearMatMul", {n.inputs.begin(), n.inputs.end()}, {}, n.type());
}

}  // namespace

Forms productForms() {
  using enum BuiltIn;
  static constexpr auto kForms = std::to_array<Form>({
      {matmul, &matrixProduct},
      {einsum, &sumOfProducts},
      {contract_axes, &contraction},
      {matrix_determinant, SD_FORM(n.write("Det", {n[0].as(computeType(n.type()))}))},
      {quantize, &quantizing, "QuantizeLinear"},
      {dequantize, &dequantizing, "DequantizeLinear"},
      {dynamic_quantize, &dynamicQuantizing},
      {matmul_integer, &integerProduct},
      {quantized_matmul, &quantizedProduct},
  });
  return kForms;
}

}  // namespace sd::exporters
