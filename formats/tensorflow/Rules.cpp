#include "formats/import/Idioms.h"
#include "formats/tensorflow/TensorFlow.h"

namespace sd::importers::tensorflow {
namespace {

using enum BuiltIn;

Outputs reduce(const Node& n) { return overAxes(n.op, n[0], n[1], n.flag("keep_dims")); }

Outputs position(const Node& n) {
  return call(n.op, {n[0], n[1].reshape({1})}).as(n.get<DataType>("output_type", DataType::INT64));
}

Outputs batchProduct(const Node& n) { return product(n[0], n[1], n.flag("adj_x"), n.flag("adj_y")); }

/// Without `sorted` any order will do, so the elements are always sorted.
Outputs largestFew(const Node& n) {
  const std::vector<Expression> both = callForAll(builtIn(n.op), n.inputs());
  return {both[0], both[1].as(n.get<DataType>("index_type", DataType::INT32))};
}

Outputs measure(const Node& n) {
  Outputs all;
  for (const Expression& x : n.inputs())
    all.push_back(call(n.op, {x}).as(n.get<DataType>("out_type", DataType::INT32)));
  return all;
}

/// The last number is the stop itself, unless it is also the first.
Outputs evenlySpaced(const Node& n) {
  const Expression last = n[2].as(kIndex) - 1;
  const Expression places = countingTo(ops::checked(last + 1, last >= 0, "LinSpace needs a count from 1 up"));
  const Expression step = (n[1] - n[0]) / last.maximum(1).as(n[0].dataType());
  return ops::select(places == last.maximum(1), n[1], n[0] + step * places.as(n[0].dataType()));
}

/// The second output is the softmax less the labels. Labels that are floats may be any numbers, and broadcast.
Outputs lossAndSlopes(const Node& n) {
  const Expression shares = n[0].softmax();
  if (isFloat(n[1].dataType())) return {-(n[1] * n[0].logSoftmax()).sum({-1}), shares - n[1]};
  const Expression isLabel = n[1].expandDims(-1) == countingTo(extentOf(n[0], -1));
  return {n[0].crossEntropy(n[1]), shares - isLabel.as(shares.dataType())};
}

Expression everywhere(const Expression& x, int number) {
  return filledLike(x, NDArray::scalar(number).cast(x.dataType()));
}

/// A vector picks rows, which with the axes reversed is broadcasting.
Outputs selectRows(const Node& n) {
  const PartialShape condition = n[0].shape();
  if (condition.ranked && condition.rank() != 1) return ops::select(n[0], n[1], n[2]);
  return ops::select(n[0].transpose(), n[1].transpose(), n[2].transpose()).transpose();
}

/// Floats are divided, with the usual rounding, and only then cut to a whole number. So 1 // 0.2 is 5.
Outputs wholeQuotient(const Node& n) {
  if (!isFloat(n[0].dataType())) return sameOp(n);
  const Expression quotient = (n[0] / n[1]).as(n[0].dataType());
  return n.op == floordiv ? quotient.floor() : ops::select(quotient < 0, quotient.ceil(), quotient.floor());
}

/// The op's own floats would have no gradient, so it only counts them.
Outputs strictRange(const Node& n) {
  const Expression terms = call(n.op, n.inputs(), schema::Range{.strict = true});
  return isFloat(terms.dataType()) ? floatRange(n, call(size, {terms})) : terms;
}

/// An axis may be named twice.
Outputs squeezeDims(const Node& n) {
  const std::vector<Long> axes = n.list("squeeze_dims");
  const Expression distinct = distinctAxes(integersBeside(n[0], axes), n[0]);
  const std::optional<std::vector<Long>> known = knownIntegers(distinct);
  return known.has_value() ? n[0].squeeze(*known) : call(n.op, {n[0], distinct});
}

Outputs stridedSlice(const Node& n) {
  const auto mask = [&](const char* name) { return n.integer(name, 0); };
  return call(n.op, n.inputs(),
              schema::StridedSlice{mask("begin_mask"), mask("ellipsis_mask"), mask("end_mask"), mask("new_axis_mask"),
                                   mask("shrink_axis_mask")});
}

// clang-format off
constexpr auto kRules = std::to_array<Rule>({
    {"Abs", abs, "1"},
    {"Acos", acos, "1"},
    {"Acosh", acosh, "1"},
    {"Add", add, "2"},
    {"AddN", partly(add), "1-", "", &foldInputs, Rounding::Once},
    {"AddV2", add, "2"},
    {"All", all, "2", "keep_dims", &reduce},
    {"Any", any, "2", "keep_dims", &reduce},
    {"ArgMax", argmax, "2", "output_type", &position},
    {"ArgMin", argmin, "2", "output_type", &position},
    {"Asin", asin, "1"},
    {"Asinh", asinh, "1"},
    {"Atan", atan, "1"},
    {"Atan2", tf_atan2, "2"},
    {"Atanh", atanh, "1"},
    {"BatchMatMul", matmul, "2", "adj_x adj_y grad_x grad_y", &batchProduct},
    {"BatchMatMulV2", matmul, "2", "adj_x adj_y grad_x grad_y", &batchProduct},
    {"BiasAdd", biasadd, "2", "data_format=NHWC|NCHW",
     SD_RULE(call(n.op, n.inputs(), schema::BiasAdd{n.find<std::string_view>("data_format") == "NCHW"}))},
    {"BroadcastTo", broadcast_to, "2", "", SD_RULE(call(n.op, n.inputs()))},
    {"Cast", cast, "1", "DstT Truncate=0", SD_RULE(n[0].as(n.get<DataType>("DstT")))},
    {"Ceil", ceil, "1"},
    {"ConcatV2", concat, "2-", "", SD_RULE(call(n.op, n.inputs(), schema::Concat{.axisIsInput = true}))},
    {"Cos", cos, "1"},
    {"Cosh", cosh, "1"},
    {"Cumsum", cumsum, "2", "exclusive reverse", &runningTotals},
    {"Digamma", digamma, "1"},
    {"Div", divide, "2"},
    {"DivNoNan", divide_no_nan, "2"},
    {"Elu", elu, "1"},
    {"Equal", equals, "2", "incompatible_shape_error=1"},
    {"Erf", erf, "1"},
    {"Erfc", erfc, "1"},
    {"Exp", exp, "1"},
    {"ExpandDims", expand_dims, "2", "", SD_RULE(call(n.op, n.inputs()))},
    {"Expm1", expm1, "1"},
    {"Fill", partly(broadcast_to), "2", "", SD_RULE(call(n.op, {n[1].reshape({}), n[0]}))},
    {"Floor", floor, "1"},
    {"FloorDiv", floordiv, "2", "", &wholeQuotient},
    {"FloorMod", floormod, "2"},
    {"Gather", gather, "2", "validate_indices", SD_RULE(call(n.op, n.inputs(), schema::Gather{.refusesNegative = true}))},
    {"GatherNd", gather_nd, "2", "", SD_RULE(call(n.op, n.inputs(), schema::GatherNd{.refusesNegative = true}))},
    {"GatherV2", gather, "3", "batch_dims=0", SD_RULE(call(n.op, n.inputs(), schema::Gather{.refusesNegative = true}))},
    {"Greater", greater, "2"},
    {"GreaterEqual", greater_equal, "2"},
    {"Identity", identity, "1", "", SD_RULE(n[0])},
    {"IdentityN", partly(identity), "1-", "", SD_RULE(n.inputs())},
    {"Igamma", igamma, "2"},
    {"Igammac", igammac, "2"},
    {"IsFinite", isfinite, "1"},
    {"IsInf", isinf, "1"},
    {"IsNan", isnan, "1"},
    {"L2Loss", partly(reduce_sqnorm), "1", "", SD_RULE(n[0].squaredNorm() * 0.5), Rounding::Once},
    {"LeakyRelu", lrelu, "1", "alpha", SD_RULE(n[0].leakyRelu(n.number("alpha", 0.2F)))},
    {"Less", less, "2"},
    {"LessEqual", less_equal, "2"},
    {"Lgamma", lgamma, "1"},
    {"LinSpace", partly(BuiltIn::range), "3", "", &evenlySpaced, Rounding::Once},
    {"Log", log, "1"},
    {"Log1p", log1p, "1"},
    {"LogSoftmax", log_softmax, "1"},
    {"LogicalAnd", boolean_and, "2"},
    {"LogicalNot", boolean_not, "1"},
    {"LogicalOr", boolean_or, "2"},
    {"MatMul", matmul, "2", "transpose_a transpose_b grad_a grad_b",
     SD_RULE(product(n[0], n[1], n.flag("transpose_a"), n.flag("transpose_b")))},
    {"Max", reduce_max, "2", "keep_dims", &reduce},
    {"Maximum", maximum, "2"},
    {"Mean", reduce_mean, "2", "keep_dims", &reduce},
    {"Min", reduce_min, "2", "keep_dims", &reduce},
    {"Minimum", minimum, "2"},
    {"Mod", fmod, "2"},
    {"Mul", multiply, "2"},
    {"Neg", neg, "1"},
    {"NoOp", partly(identity), "0", "", [](const Node& /*n*/) { return Outputs(); }},
    {"NotEqual", not_equals, "2", "incompatible_shape_error=1"},
    {"OneHot", onehot, "4", "axis", SD_RULE(oneHot(n[0], n[1], n.integer("axis", -1), n[2], n[3]))},
    {"OnesLike", partly(broadcast_to), "1", "", SD_RULE(everywhere(n[0], 1))},
    {"Pack", stack, "1-", "axis", SD_RULE(call(n.op, n.inputs(), schema::Axis{n.integer("axis", 0)}))},
    {"PlaceholderWithDefault", partly(identity), "1", "shape", SD_RULE(n[0])},
    {"Pow", Pow, "2"},
    {"Prod", reduce_prod, "2", "keep_dims", &reduce},
    {"Range", BuiltIn::range, "3", "", &strictRange},
    {"Rank", partly(shape_of), "1", "", SD_RULE(rankOf(n[0]).as(DataType::INT32))},
    {"RealDiv", divide, "2"},
    {"Reciprocal", reciprocal, "1"},
    {"Relu", relu, "1"},
    {"Relu6", relu6, "1"},
    {"Reshape", reshape, "2", "", SD_RULE(call(n.op, n.inputs(), schema::Reshape{.ignoresZeros = true}))},
    {"ReverseSequence", reverse_sequence, "2", "batch_dim seq_dim", SD_RULE(n[0].reverseSequence(n[1], n.integer("seq_dim"), n.integer("batch_dim", 0)))},
    {"ReverseV2", reverse, "2", "", SD_RULE(overAxes(n.op, n[0], n[1], true))},
    {"Rint", rint, "1"},
    {"Round", rint, "1"},
    {"Rsqrt", rsqrt, "1"},
    {"Select", BuiltIn::select, "3", "", &selectRows},
    {"SelectV2", BuiltIn::select, "3"},
    {"Selu", selu, "1"},
    {"Shape", shape_of, "1", "out_type", &measure},
    {"ShapeN", partly(shape_of), "1-", "out_type", &measure},
    {"Sigmoid", sigmoid, "1"},
    {"Sign", sign, "1"},
    {"Sin", sin, "1"},
    {"Sinh", sinh, "1"},
    {"Size", size, "1", "out_type", &measure},
    {"Slice", slice, "3", "", SD_RULE(call(n.op, n.inputs(), schema::Slice{.refusesNegative = true}))},
    {"Softmax", softmax, "1"},
    {"SoftmaxCrossEntropyWithLogits", partly(cross_entropy), "2", "", &lossAndSlopes, Rounding::Once},
    {"Softplus", softplus, "1"},
    {"Softsign", softsign, "1"},
    {"SparseSoftmaxCrossEntropyWithLogits", partly(cross_entropy), "2", "", &lossAndSlopes, Rounding::Once},
    {"Split", split, "2", "num_split", SD_RULE(callForAll(builtIn(n.op), {n[1], n[0]}, schema::Split{.count = n.integer("num_split")}))},
    {"SplitV", split_v, "3", "num_split", SD_RULE(callForAll(builtIn(n.op), {n[0], n[1].reshape({n.integer("num_split")}), n[2]}))},
    {"Sqrt", sqrt, "1"},
    {"Square", square, "1"},
    {"SquaredDifference", squaredsubtract, "2"},
    {"Squeeze", squeeze, "1", "squeeze_dims", &squeezeDims},
    {"StopGradient", stop_gradient, "1"},
    {"StridedSlice", strided_slice, "4", "begin_mask end_mask ellipsis_mask new_axis_mask shrink_axis_mask", &stridedSlice},
    {"Sub", subtract, "2"},
    {"Sum", reduce_sum, "2", "keep_dims", &reduce},
    {"Tan", tan, "1"},
    {"Tanh", tanh, "1"},
    {"Tile", tile, "2", "", SD_RULE(call(n.op, n.inputs()))},
    {"TopKV2", top_k, "2", "sorted index_type", &largestFew},
    {"Transpose", permute, "2", "", SD_RULE(call(n.op, n.inputs()))},
    {"TruncateDiv", truncatediv, "2", "", &wholeQuotient},
    {"TruncateMod", fmod, "2"},
    {"Unpack", unstack, "1", "num axis", SD_RULE(callForAll(builtIn(n.op), {n[0]}, schema::Unstack{n.integer("axis", 0), n.integer("num")}))},
    {"Where", partly(nonzero), "1", "", SD_RULE(n[0].nonzero().transpose())},
    {"ZerosLike", partly(broadcast_to), "1", "", SD_RULE(everywhere(n[0], 0))},
});
// clang-format on

}  // namespace

Rules rules() {
  static const std::vector<Rule>& all = joined({kRules, arrayRules(), imageRules()});
  return all;
}

}  // namespace sd::importers::tensorflow
