#include "importers/Idioms.h"
#include "importers/tensorflow/TensorFlow.h"

namespace sd::importers::tensorflow {
namespace {

using enum BuiltIn;

Outputs reduce(const Node& n) { return overAxes(n.op, n[0], n[1], n.flag("keep_dims")); }

Outputs position(const Node& n) {
  return call(n.op, {n[0], n[1].reshape({1})}).as(n.get<DataType>("output_type", DataType::INT64));
}

Outputs batchProduct(const Node& n) { return product(n[0], n[1], n.flag("adj_x"), n.flag("adj_y")); }

Outputs measure(const Node& n) { return call(n.op, {n[0]}).as(n.get<DataType>("out_type", DataType::INT32)); }

Expression everywhere(const Expression& x, int number) {
  return filledLike(x, NDArray::scalar(number).cast(x.dataType()));
}

/// A vector picks rows, which with the axes reversed is broadcasting.
Outputs selectRows(const Node& n) {
  const PartialShape condition = n[0].shape();
  if (condition.ranked && condition.rank() != 1) return ops::select(n[0], n[1], n[2]);
  return ops::select(n[0].transpose(), n[1].transpose(), n[2].transpose()).transpose();
}

Outputs stridedSlice(const Node& n) {
  std::vector<Long> masks;
  for (const char* mask : {"begin_mask", "ellipsis_mask", "end_mask", "new_axis_mask", "shrink_axis_mask"})
    masks.push_back(n.integer(mask, 0));
  return call(n.op, n.inputs(4), {.i = masks});
}

// clang-format off
constexpr auto kRules = std::to_array<Rule>({
    {"Abs", abs},
    {"Acos", acos},
    {"Acosh", acosh},
    {"Add", add},
    {"AddN", add, "", &foldInputs},
    {"AddV2", add},
    {"All", all, "keep_dims", &reduce},
    {"Any", any, "keep_dims", &reduce},
    {"ArgMax", argmax, "output_type", &position},
    {"ArgMin", argmin, "output_type", &position},
    {"Asin", asin},
    {"Asinh", asinh},
    {"Atan", atan},
    {"Atan2", tf_atan2},
    {"Atanh", atanh},
    {"BatchMatMul", matmul, "adj_x adj_y grad_x grad_y", &batchProduct},
    {"BatchMatMulV2", matmul, "adj_x adj_y grad_x grad_y", &batchProduct},
    {"BiasAdd", biasadd, "data_format=NHWC|NCHW",
     SD_RULE(call(n.op, n.inputs(2), {.b = {n.find<std::string_view>("data_format") == "NCHW"}}))},
    {"BroadcastTo", broadcast_to, "", SD_RULE(call(n.op, n.inputs(2)))},
    {"Cast", cast, "DstT Truncate=0", SD_RULE(n[0].as(n.get<DataType>("DstT")))},
    {"Ceil", ceil},
    {"ConcatV2", concat, "", SD_RULE(call(n.op, n.inputs(), {.b = {true}}))},
    {"Cos", cos},
    {"Cosh", cosh},
    {"Cumsum", cumsum, "exclusive reverse", SD_RULE(call(n.op, n.inputs(2), {.i = {n.flag("exclusive"), n.flag("reverse")}}))},
    {"Digamma", digamma},
    {"Div", divide},
    {"DivNoNan", divide_no_nan},
    {"Elu", elu},
    {"Equal", equals, "incompatible_shape_error=1"},
    {"Erf", erf},
    {"Erfc", erfc},
    {"Exp", exp},
    {"ExpandDims", expand_dims, "", SD_RULE(call(n.op, n.inputs(2)))},
    {"Expm1", expm1},
    {"Fill", broadcast_to, "", SD_RULE(call(n.op, {n[1].reshape({}), n[0]}))},
    {"Floor", floor},
    {"FloorDiv", floordiv},
    {"FloorMod", floormod},
    {"GatherV2", gather, "batch_dims=0", SD_RULE(call(n.op, n.inputs(3)))},
    {"Greater", greater},
    {"GreaterEqual", greater_equal},
    {"Identity", identity, "", SD_RULE(n[0])},
    {"IdentityN", identity, "", SD_RULE(n.inputs())},
    {"Igamma", igamma},
    {"Igammac", igammac},
    {"IsFinite", isfinite},
    {"IsInf", isinf},
    {"IsNan", isnan},
    {"LeakyRelu", lrelu, "alpha", SD_RULE(n[0].leakyRelu(n.number("alpha", 0.2F)))},
    {"Less", less},
    {"LessEqual", less_equal},
    {"Lgamma", lgamma},
    {"Log", log},
    {"Log1p", log1p},
    {"LogSoftmax", log_softmax},
    {"LogicalAnd", boolean_and},
    {"LogicalNot", boolean_not},
    {"LogicalOr", boolean_or},
    {"MatMul", matmul, "transpose_a transpose_b grad_a grad_b",
     SD_RULE(product(n[0], n[1], n.flag("transpose_a"), n.flag("transpose_b")))},
    {"Max", reduce_max, "keep_dims", &reduce},
    {"Maximum", maximum},
    {"Mean", reduce_mean, "keep_dims", &reduce},
    {"Min", reduce_min, "keep_dims", &reduce},
    {"Minimum", minimum},
    {"Mod", fmod},
    {"Mul", multiply},
    {"Neg", neg},
    {"NoOp", identity, "", [](const Node& /*n*/) { return Outputs(); }},
    {"NotEqual", not_equals, "incompatible_shape_error=1"},
    {"OneHot", onehot, "axis", SD_RULE(oneHot(n[0], n[1], n.integer("axis", -1), n[2], n[3]))},
    {"OnesLike", broadcast_to, "", SD_RULE(everywhere(n[0], 1))},
    {"Pack", stack, "axis", SD_RULE(call(n.op, n.inputs(), {.i = {n.integer("axis", 0)}}))},
    {"PlaceholderWithDefault", identity, "shape", SD_RULE(n[0])},
    {"Pow", Pow},
    {"Prod", reduce_prod, "keep_dims", &reduce},
    {"Range", BuiltIn::range, "", SD_RULE(importers::range(n, n[0].dataType()))},
    {"Rank", shape_of, "", SD_RULE(rankOf(n[0]).as(DataType::INT32))},
    {"RealDiv", divide},
    {"Reciprocal", reciprocal},
    {"Relu", relu},
    {"Relu6", relu6},
    {"Reshape", reshape, "", SD_RULE(call(n.op, n.inputs(2)))},
    {"ReverseV2", reverse, "", SD_RULE(overAxes(n.op, n[0], n[1], true))},
    {"Rint", rint},
    {"Round", rint},
    {"Rsqrt", rsqrt},
    {"Select", BuiltIn::select, "", &selectRows},
    {"SelectV2", BuiltIn::select},
    {"Selu", selu},
    {"Shape", shape_of, "out_type", &measure},
    {"Sigmoid", sigmoid},
    {"Sign", sign},
    {"Sin", sin},
    {"Sinh", sinh},
    {"Size", size, "out_type", &measure},
    {"Slice", slice, "", SD_RULE(call(n.op, n.inputs(3)))},
    {"Softmax", softmax},
    {"Softplus", softplus},
    {"Softsign", softsign},
    {"Split", split, "num_split", SD_RULE(parts(n.op, {n[1], n[0]}, {.i = {n.integer("num_split")}}))},
    {"SplitV", split_v, "num_split", SD_RULE(parts(n.op, {n[0], n[1].reshape({n.integer("num_split")}), n[2]}, {}))},
    {"Sqrt", sqrt},
    {"Square", square},
    {"SquaredDifference", squaredsubtract},
    {"Squeeze", squeeze, "squeeze_dims", SD_RULE(n[0].squeeze(n.get<std::vector<Long>>("squeeze_dims", std::vector<Long>())))},
    {"StopGradient", stop_gradient},
    {"StridedSlice", strided_slice, "begin_mask end_mask ellipsis_mask new_axis_mask shrink_axis_mask", &stridedSlice},
    {"Sub", subtract},
    {"Sum", reduce_sum, "keep_dims", &reduce},
    {"Tan", tan},
    {"Tanh", tanh},
    {"Tile", tile, "", SD_RULE(call(n.op, n.inputs(2)))},
    {"Transpose", permute, "", SD_RULE(call(n.op, n.inputs(2)))},
    {"TruncateDiv", truncatediv},
    {"TruncateMod", fmod},
    {"Unpack", unstack, "num axis", SD_RULE(parts(n.op, {n[0]}, {.i = {n.integer("axis", 0), n.integer("num")}}))},
    {"ZerosLike", broadcast_to, "", SD_RULE(everywhere(n[0], 0))},
});
// clang-format on

}  // namespace

Rules rules() { return kRules; }

}  // namespace sd::importers::tensorflow
