#include <algorithm>
#include <cmath>
#include <numeric>

#include "importers/Idioms.h"
#include "importers/onnx/Onnx.h"
#include "libnd4j/Types.h"

namespace sd::importers::onnx {
namespace {

using enum BuiltIn;
using Tensor = std::shared_ptr<const NDArray>;

constexpr Long kEnd = std::numeric_limits<Long>::max();

Expression widened(const Expression& x) { return x.as(computeType(x.dataType())); }

/// The rule's op, with one attribute.
Expression withAlpha(const Node& n, double otherwise) {
  return call(n.op, {n[0]}, {.t = {n.number("alpha", otherwise)}});
}

Expression alongAxis(const Node& n, std::optional<int> inputs, std::optional<Long> otherwise) {
  return call(n.op, n.inputs(inputs), {.i = {n.integer("axis", otherwise)}});
}

/// From `first` to the last, counted from the end.
std::vector<Long> trailingAxes(const Expression& x, Long first) {
  if (first >= 0 && !x.shape().ranked)
    refuse("it cannot count an axis from the start of an array whose rank is unknown");
  const int rank = x.shape().ranked ? x.shape().rank() : kMaxRank;
  std::vector<Long> axes(rank - normalizeAxis(first, rank));
  std::iota(axes.begin(), axes.end(), -std::ssize(axes));
  return axes;
}

Expression flattened(const Expression& x, Long axis) {
  const PartialShape known = x.shape();
  if (known.ranked && (axis < -known.rank() || axis > known.rank()))
    refuse("axis ", axis, " is out of range for ", known);
  const Expression shape = shapeOf(x);
  return call(reshape, {x, between(shape, 0, axis).prod().stack(0, {between(shape, axis).prod()})});
}

Outputs position(const Node& n) {
  const Long axis = n.integer("axis", 0);
  const auto find = [&](const Expression& x) {
    return call(n.op, {x}, {.i = {axis}, .b = {n.flag("keepdims", true)}});
  };
  if (!n.flag("select_last_index")) return find(n[0]);
  return shapeOf(n[0]).gather(integerOf(axis, n[0])) - 1 - find(n[0].reverse({axis}));
}

Outputs batchNormalization(const Node& n) {
  const Expression ones = call(broadcast_to, {integerOf(1, n[0]), (rankOf(n[0]) - 2).maximum(0).reshape({1})});
  const Expression channels = listOf({-1}, n[0]).concat(0, {ones});
  const auto aligned = [&](const Expression& vector) { return call(reshape, {widened(vector), channels}); };
  const Expression scale = widened(n[1]) * (widened(n[4]) + n.number("epsilon", 1e-5F)).rsqrt();
  return ((widened(n[0]) - aligned(n[3])) * aligned(scale) + aligned(n[2])).as(n[0].dataType());
}

/// Bounds that are inputs may need a gradient, or be integers that no double holds.
Outputs clip(const Node& n) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  if (n.opset < 11) return n[0].clip(n.number("min", -kLargest), n.number("max", kLargest));
  const Expression raised = n.has(1) ? ops::select(n[0] < n[1], n[1], n[0]) : n[0];
  return n.has(2) ? ops::select(raised > n[2], n[2], raised) : raised;
}

Outputs constant(const Node& n) {
  if (const auto integer = n.find<Long>("value_int")) return n.constant(NDArray::scalar(*integer));
  if (const auto real = n.find<double>("value_float")) return n.constant(NDArray::scalar(static_cast<float>(*real)));
  if (const auto list = n.find<std::vector<Long>>("value_ints"))
    return n.constant(NDArray::create<Long>({std::ssize(*list)}, *list));
  const std::optional<Tensor> reals = n.find<Tensor>("value_floats");
  return n.constant(reals.has_value() ? **reals : *n.get<Tensor>("value"));
}

Outputs constantOfShape(const Node& n) {
  const std::optional<Tensor> value = n.find<Tensor>("value");
  return call(broadcast_to, {n.constant(value.has_value() ? (*value)->reshape({}) : NDArray::scalar(0.0F)), n[0]});
}

Outputs dropout(const Node& n) {
  if (n.has(2) && knownIntegers(n[2]) != std::vector<Long>{0})
    throw Lack{"a Dropout whose training_mode is no constant false"};
  return {n[0], filledLike(n[0], NDArray::scalar(1).cast(n.opset < 10 ? n[0].dataType() : DataType::BOOL))};
}

/// The extents broadcast against x's, as `assign` has it. Only its shape is used, so it never runs.
Outputs expand(const Node& n) {
  const Expression wanted = call(broadcast_to, {integerOf(0, n[0]), n[1]});
  return call(broadcast_to, {n[0], shapeOf(call(assign, {wanted, n[0]}))});
}

Outputs gemm(const Node& n) {
  for (const PartialShape& factor : {n[0].shape(), n[1].shape()}) {
    if (factor.ranked && factor.rank() != 2) refuse("it takes matrices, not ", factor);
  }
  const Expression z = product(n[0], n[1], n.flag("transA"), n.flag("transB"), n.number("alpha", 1));
  const double beta = n.number("beta", 1);
  if (!n.has(2) || beta == 0) return z;
  return beta == 1 ? z + n[2] : (z + n[2].as(floatType(z.dataType())) * beta).as(z.dataType());
}

Expression hardSigmoid(const Expression& x, double alpha, double beta) {
  return (widened(x) * alpha + beta).clip(0, 1);
}

Outputs isInfinite(const Node& n) {
  const auto detects = [&](const char* attribute, double infinity) {
    return n[0] == (n.flag(attribute, true) ? infinity : std::numeric_limits<double>::quiet_NaN());
  };
  return detects("detect_positive", HUGE_VAL) || detects("detect_negative", -HUGE_VAL);
}

/// Its outputs are the result, the mean, and 1 over the deviation.
Outputs normalization(const Node& n) {
  const std::vector<Long> axes = trailingAxes(n[0], n.integer("axis", -1));
  const double epsilon = n.number("epsilon", 1e-5F);
  std::vector inputs{n[0], n[1]};
  if (n.has(2)) inputs.push_back(n[2]);
  const Expression x = widened(n[0]);
  const DataType stash = n.get<DataType>("stash_type", DataType::FLOAT32);
  return {call(n.op, inputs, {.t = {epsilon}, .i = axes, .b = {false}}).as(n[1].dataType()),
          x.mean(axes, true).as(stash), (x.variance(axes, true) + epsilon).rsqrt().as(stash)};
}

/// From opset 11, a negative index counts from the end.
Outputs oneHotOfValues(const Node& n) {
  const Expression indices = n[0].as(kIndex);
  const Expression depth = n[1].as(kIndex).reshape({});
  return oneHot(n.opset < 11 ? indices : ops::select(indices < 0, indices + depth, indices), depth,
                n.integer("axis", -1), n[2].gather(integerOf(1, depth)), n[2].gather(integerOf(0, depth)));
}

/// The result has the base's type. Promotion could round either operand, unless the exponent is a number that fits.
Outputs power(const Node& n) {
  const DataType type = n[0].dataType();
  const PartialShape exponent = n[1].shape();
  if (isInteger(type) && isInteger(exponent.type))
    return n[0].pow(n[1].as(type == exponent.type ? type : kIndex)).as(type);
  const NDArray* number = exponent.isScalar() && isFloat(type) ? exponent.elements() : nullptr;
  const bool fits =
      type == exponent.type || (number != nullptr && number->cast(type).e<double>(0) == number->e<double>(0));
  return (fits ? n[0].pow(n[1]) : n[0].as(DataType::DOUBLE).pow(n[1].as(DataType::DOUBLE))).as(type);
}

Expression reduction(const Node& n, const Expression& x) {
  const std::optional<Expression> axes = n.integers("axes", 1);
  const bool keepDims = n.flag("keepdims", true);
  if (n.flag("noop_with_empty_axes")) return overAxes(n.op, x, axes.has_value() ? *axes : listOf({}, x), keepDims);
  return reduced(n.op, x, axes, keepDims);
}

Outputs reduce(const Node& n) { return reduction(n, n[0]); }

Outputs sliceOfAxes(const Node& n) {
  const auto list = [&](const char* attribute, size_t input) {
    const std::optional<Expression> given = n.integers(attribute, input);
    return given.has_value() ? std::optional(given->as(kIndex)) : std::nullopt;
  };
  const std::optional<Expression> starts = list("starts", 1);
  const std::optional<Expression> ends = list("ends", 2);
  if (!starts.has_value() || !ends.has_value()) refuse("it lacks its starts or its ends");
  const Expression axes = list("axes", 3).value_or(call(BuiltIn::range, {call(size, {*starts})}));
  const Expression zeros = filledLike(shapeOf(n[0]), NDArray::scalar(Long{0}));
  const Expression named = zeros.scatterAdd(axes, filledLike(axes, NDArray::scalar(Long{1})));
  const auto forEachAxis = [&](const Expression& given, Long otherwise) {
    return ops::select(named, zeros.scatterAdd(axes, given), integerOf(otherwise, axes));
  };
  const Expression steps = n.has(4) ? forEachAxis(n[4].as(kIndex), 1) : zeros + 1;
  Expression begin = zeros.scatterAdd(axes, *starts);
  // Backwards, a start before the first element still takes that element.
  if (knownIntegers(steps < 0) != knownIntegers(zeros) || !n[0].shape().ranked) begin = begin.maximum(-shapeOf(n[0]));
  return call(strided_slice, {n[0], begin, forEachAxis(*ends, kEnd), steps}, {.i = {0, 0, 0, 0, 0}});
}

/// Before opset 13, a row is all the axes from `axis` on.
Outputs softmaxOfRows(const Node& n) {
  const Long axis = n.integer("axis", n.opset < 13 ? 1 : -1);
  const bool isLast = axis == -1 || (n[0].shape().ranked && axis == n[0].shape().rank() - 1);
  if (n.opset >= 13 || isLast) return call(n.op, {n[0]}, {.i = {axis}});
  return call(reshape, {call(n.op, {flattened(n[0], axis)}), shapeOf(n[0])});
}

/// With `num_outputs`, the last part may be shorter.
Outputs splitAlongAxis(const Node& n) {
  const Long axis = n.integer("axis", 0);
  const Long count = n.outputCount();
  const std::optional<Expression> sizes = n.integers("split", 1);
  if (sizes.has_value()) return parts(split_v, {n[0], sizes->reshape({count})}, {.i = {axis}});
  if (!n.find<Long>("num_outputs").has_value() || count == 0) return parts(split, {n[0]}, {.i = {count, axis}});
  if (n.integer("num_outputs") != count) refuse("num_outputs is ", n.integer("num_outputs"), ", but it has ", count);
  const Expression last = integerOf(count - 1, n[0]);
  const Expression each = (shapeOf(n[0]).gather(integerOf(axis, n[0])) + last) / (last + 1);
  return parts(split_v, {n[0], each.broadcastTo({count - 1}).concat(0, {listOf({-1}, n[0])})}, {.i = {axis}});
}

Outputs triangle(const Node& n) {
  const Expression diagonal = n.has(1) ? n[1].as(kIndex) : integerOf(0, n[0]);
  if (n.flag("upper", true)) return call(triu, {n[0], diagonal});
  const Expression ones = call(broadcast_to, {n.constant(NDArray::scalar(true)), between(shapeOf(n[0]), -2)});
  return ops::select(call(triu, {ones, diagonal.minimum(0x1p62) + 1}), 0, n[0]);
}

Outputs unitAxes(const Node& n) {
  const std::optional<Expression> axes = n.integers("axes", 1);
  return axes.has_value() ? call(n.op, {n[0], *axes}) : call(n.op, {n[0]});
}

constexpr std::string_view kReduces = "axes keepdims noop_with_empty_axes";

// clang-format off
constexpr auto kRules = std::to_array<Rule>({
    {"Abs", abs},
    {"Acos", acos},
    {"Acosh", acosh},
    {"Add", add},
    {"And", boolean_and},
    {"ArgMax", argmax, "axis keepdims select_last_index", &position},
    {"ArgMin", argmin, "axis keepdims select_last_index", &position},
    {"Asin", asin},
    {"Asinh", asinh},
    {"Atan", atan},
    {"Atanh", atanh},
    {"BatchNormalization", multiply, "epsilon momentum spatial=1 training_mode=0", &batchNormalization},
    {"Cast", cast, "to saturate round_mode", SD_RULE(n[0].as(n.get<DataType>("to")))},
    {"CastLike", cast, "saturate round_mode", SD_RULE(n[0].as(n[1].dataType()))},
    {"Ceil", ceil},
    {"Clip", clipbyvalue, "min max", &clip},
    {"Concat", concat, "axis", SD_RULE(alongAxis(n, {}, {}))},
    {"Constant", identity, "value value_float value_floats value_int value_ints", &constant},
    {"ConstantOfShape", broadcast_to, "value", &constantOfShape},
    {"Cos", cos},
    {"Cosh", cosh},
    {"CumSum", cumsum, "exclusive reverse", SD_RULE(call(n.op, n.inputs(2), {.i = {n.flag("exclusive"), n.flag("reverse")}}))},
    {"Div", divide},
    {"Dropout", identity, "ratio seed", &dropout},
    {"Elu", elu, "alpha", SD_RULE(withAlpha(n, 1))},
    {"Equal", equals},
    {"Erf", erf},
    {"Exp", exp},
    {"Expand", broadcast_to, "", &expand},
    {"Flatten", reshape, "axis", SD_RULE(flattened(n[0], n.integer("axis", 1)))},
    {"Floor", floor},
    {"Gather", gather, "axis", SD_RULE(alongAxis(n, 2, 0))},
    {"GatherElements", gather_elements, "axis", SD_RULE(alongAxis(n, 2, 0))},
    {"Gelu", gelu_erf, "approximate=none|tanh",
     SD_RULE(n.find<std::string_view>("approximate") == "tanh" ? n[0].geluTanh() : n[0].geluErf())},
    {"Gemm", matmul, "alpha beta transA transB", &gemm},
    {"GlobalAveragePool", reduce_mean, "",
     SD_RULE(overAxes(n.op, n[0], call(BuiltIn::range, {integerOf(2, n[0]), rankOf(n[0])}), true))},
    {"Greater", greater},
    {"GreaterOrEqual", greater_equal},
    {"HardSigmoid", clipbyvalue, "alpha beta",
     SD_RULE(hardSigmoid(n[0], n.number("alpha", 0.2F), n.number("beta", 0.5)).as(n[0].dataType()))},
    {"HardSwish", clipbyvalue, "", SD_RULE((n[0] * hardSigmoid(n[0], 1.0 / 6, 0.5)).as(n[0].dataType()))},
    {"Identity", identity, "", SD_RULE(n[0])},
    {"IsInf", isinf, "detect_negative detect_positive", &isInfinite},
    {"IsNaN", isnan},
    {"LayerNormalization", layer_norm, "axis epsilon stash_type", &normalization},
    {"LeakyRelu", lrelu, "alpha", SD_RULE(withAlpha(n, 0.01F))},
    {"Less", less},
    {"LessOrEqual", less_equal},
    {"Log", log},
    {"LogSoftmax", log_softmax, "axis", &softmaxOfRows},
    {"MatMul", matmul, "", SD_RULE(product(n[0], n[1]))},
    {"Max", maximum, "", &foldInputs},
    {"Mean", add, "", SD_RULE(foldInputs(n)[0] / static_cast<double>(n.inputs().size()))},
    {"Min", minimum, "", &foldInputs},
    {"Mish", mish},
    {"Mod", floormod, "fmod", SD_RULE(call(n.flag("fmod") ? fmod : floormod, n.inputs(2)))},
    {"Mul", multiply},
    {"Neg", neg},
    {"Not", boolean_not},
    {"OneHot", onehot, "axis", &oneHotOfValues},
    {"Or", boolean_or},
    {"PRelu", prelu},
    {"Pow", Pow, "", &power},
    {"RMSNormalization", rms_norm, "axis epsilon stash_type", &normalization},
    {"Range", BuiltIn::range, "", SD_RULE(importers::range(n, DataType::DOUBLE))},
    {"Reciprocal", reciprocal},
    {"ReduceL1", reduce_norm1, kReduces, &reduce},
    {"ReduceL2", reduce_norm2, kReduces, &reduce},
    {"ReduceLogSum", reduce_sum, kReduces, SD_RULE(reduction(n, widened(n[0])).log().as(n[0].dataType()))},
    {"ReduceLogSumExp", reduce_logsumexp, kReduces, &reduce},
    {"ReduceMax", reduce_max, kReduces, &reduce},
    {"ReduceMean", reduce_mean, kReduces, &reduce},
    {"ReduceMin", reduce_min, kReduces, &reduce},
    {"ReduceProd", reduce_prod, kReduces, &reduce},
    {"ReduceSum", reduce_sum, kReduces, &reduce},
    {"ReduceSumSquare", reduce_sqnorm, kReduces, &reduce},
    {"Relu", relu},
    {"Reshape", reshape, "allowzero", SD_RULE(call(n.op, n.inputs(2), {.b = {!n.flag("allowzero")}}))},
    {"Round", rint},
    {"Selu", elu, "alpha gamma", SD_RULE(withAlpha(n, 1.67326319F) * n.number("gamma", 1.05070102F))},
    {"Shape", shape_of, "start end",
     SD_RULE(n.integer("start", 0) == 0 && n.integer("end", kEnd) == kEnd
                 ? shapeOf(n[0]) : between(shapeOf(n[0]), n.integer("start", 0), n.integer("end", kEnd)))},
    {"Sigmoid", sigmoid},
    {"Sign", sign},
    {"Sin", sin},
    {"Sinh", sinh},
    {"Size", size, "", SD_RULE(call(n.op, n.inputs(1)))},
    {"Slice", strided_slice, "starts ends axes", &sliceOfAxes},
    {"Softmax", softmax, "axis", &softmaxOfRows},
    {"Softplus", softplus},
    {"Softsign", softsign},
    {"Split", split_v, "axis split num_outputs", &splitAlongAxis},
    {"Sqrt", sqrt},
    {"Squeeze", squeeze, "axes", &unitAxes},
    {"Sub", subtract},
    {"Sum", add, "", &foldInputs},
    {"Swish", swish, "alpha",
     SD_RULE(n.number("alpha", 1) == 1 ? n[0].swish() : n[0] * (n[0] * n.number("alpha", 1)).sigmoid())},
    {"Tan", tan},
    {"Tanh", tanh},
    {"ThresholdedRelu", BuiltIn::select, "alpha", SD_RULE(ops::select(n[0] > n.number("alpha", 1), n[0], 0))},
    {"Tile", tile, "", SD_RULE(call(n.op, n.inputs(2)))},
    {"Transpose", permute, "perm", SD_RULE(call(n.op, {n[0]}, {.i = n.get<std::vector<Long>>("perm", std::vector<Long>())}))},
    {"Trilu", triu, "upper", &triangle},
    {"Unsqueeze", expand_dims, "axes", &unitAxes},
    {"Where", BuiltIn::select},
    {"Xor", boolean_xor},
});
// clang-format on

}  // namespace

Rules rules() { return kRules; }

}  // namespace sd::importers::onnx
