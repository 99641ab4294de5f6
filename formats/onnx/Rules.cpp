#include <algorithm>
#include <cmath>
#include <numeric>

#include "formats/import/Idioms.h"
#include "formats/onnx/Onnx.h"
#include "libnd4j/Types.h"

namespace sd::importers::onnx {
namespace {

using enum BuiltIn;
using enum Rounding;
using Array = std::shared_ptr<const NDArray>;

constexpr Long kEnd = std::numeric_limits<Long>::max();

Expression gatherAlongAxis(const Node& n) {
  return call(n.op, n.inputs(), schema::Gather{.axis = n.integer("axis", 0)});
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
  if (known.ranked) {
    // A row's length that is known stays known, as a layer that follows needs it.
    const ListView<Long> row = ListView<Long>(known.extents).subspan(axis < 0 ? axis + known.rank() : axis);
    if (const Long length = PartialShape(known.type, row).length(); length > 0) return x.reshape({-1, length});
  }
  const Expression shape = shapeOf(x);
  return call(reshape, {x, between(shape, 0, axis).prod().stack(0, {between(shape, axis).prod()})});
}

/// An operand that may be broadcast to `whole`, but must not enlarge it. Where only a run can tell, it is broadcast
/// first.
Expression fittedTo(const Expression& operand, const Expression& whole, const char* what) {
  const PartialShape own = operand.shape();
  const PartialShape target = whole.shape();
  bool isCertain = own.ranked && (target.ranked || own.rank() == 0);
  bool fits = !isCertain || own.rank() <= target.rank();
  for (int axis = 0; fits && own.ranked && target.ranked && axis < own.rank(); ++axis) {
    const Long extent = own.extents[axis];
    const Long wanted = target.extents[axis + target.rank() - own.rank()];
    fits = extent == 1 || extent == kUnknown || wanted == kUnknown || extent == wanted;
    isCertain = isCertain && (extent == 1 || wanted > 1);
  }
  if (!fits) refuse(what, ", ", own, ", does not broadcast to ", target);
  return isCertain ? operand : call(broadcast_to, {operand, shapeOf(whole)});
}

Outputs position(const Node& n) {
  const Long axis = n.integer("axis", 0);
  const auto find = [&](const Expression& x) {
    return call(n.op, {x}, schema::Reduction{.axes = {axis}, .keepDims = n.flag("keepdims", true)});
  };
  if (!n.flag("select_last_index")) return find(n[0]);
  return shapeOf(n[0]).gather(integerBeside(n[0], axis)) - 1 - find(n[0].reverse({axis}));
}

/// Bounds that are inputs may need a gradient, or be integers that no double holds.
Outputs clip(const Node& n) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  if (n.opset < 11) return n[0].clip(n.number("min", -kLargest), n.number("max", kLargest));
  const auto bound = [&](size_t input) {
    const PartialShape shape = n[input].shape();
    if (shape.isComplete() && shape.length() != 1) refuse("a bound must be one number, not ", shape);
    return shape.isScalar() ? n[input] : n[input].reshape({});
  };
  // A float's constant bounds are one op's parameters, unless they are NaN, which no element is beyond.
  const auto known = [&](size_t input, double otherwise) {
    const NDArray* elements = n.has(input) ? bound(input).shape().elements() : nullptr;
    return !n.has(input)                                                   ? otherwise
           : elements == nullptr || n[input].dataType() != n[0].dataType() ? NAN
                                                                           : elements->e<double>(0);
  };
  if (const schema::Clip p{known(1, -HUGE_VAL), known(2, HUGE_VAL)}; isFloat(n[0].dataType()) && p.low <= p.high)
    return n[0].clip(p.low, p.high);
  Expression clipped = n[0];
  for (const size_t input : {1, 2}) {
    if (!n.has(input)) continue;
    const Expression limit = bound(input);
    clipped = ops::select(input == 1 ? clipped < limit : clipped > limit, limit, clipped);
  }
  return clipped;
}

Outputs constant(const Node& n) {
  if (const auto integer = n.find<Long>("value_int")) return n.constant(NDArray::scalar(*integer));
  if (const auto real = n.find<double>("value_float")) return n.constant(NDArray::scalar(static_cast<float>(*real)));
  if (const auto list = n.find<std::vector<Long>>("value_ints"))
    return n.constant(NDArray::create<Long>({std::ssize(*list)}, *list));
  const std::optional<Array> reals = n.find<Array>("value_floats");
  return n.constant(reals.has_value() ? **reals : *n.get<Array>("value"));
}

Outputs constantOfShape(const Node& n) {
  const std::optional<Array> value = n.find<Array>("value");
  return call(broadcast_to, {n.constant(value.has_value() ? (*value)->reshape({}) : NDArray::scalar(0.0F)), n[0]});
}

/// The extents broadcast against x's, as `assign` has it. Only its shape is used, so it never runs.
Outputs expand(const Node& n) {
  const Expression wanted = call(broadcast_to, {integerBeside(n[0], 0), n[1]});
  return call(broadcast_to, {n[0], shapeOf(call(assign, {wanted, n[0]}))});
}

/// Without `sorted` any order will do, so the elements are always sorted.
Outputs firstInOrder(const Node& n) {
  const Long k = n.has(1) ? 0 : n.integer("k");
  return callForAll(builtIn(n.op), n.inputs(),
                    schema::TopK{.k = k, .axis = n.integer("axis", -1), .largest = n.flag("largest", true)});
}

Outputs gemm(const Node& n) {
  for (const PartialShape& factor : {n[0].shape(), n[1].shape()}) {
    if (factor.ranked && factor.rank() != 2) refuse("it takes matrices, not ", factor);
  }
  const Expression z = product(n[0], n.unwidened(1), n.flag("transA"), n.flag("transB"), n.number("alpha", 1));
  const double beta = n.number("beta", 1);
  if (!n.has(2) || beta == 0) return z;
  const Expression bias = fittedTo(n[2], z, "its bias");
  return beta == 1 ? z + bias : (z + bias.as(floatType(z.dataType())) * beta).as(z.dataType());
}

Expression hardSigmoid(const Expression& x, double alpha, double beta) { return (x * alpha + beta).clip(0, 1); }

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
  const Expression x = n[0].as(computeType(n[0].dataType()));
  const DataType stash = n.get<DataType>("stash_type", DataType::FLOAT32);
  return {call(n.op, inputs, schema::Norm{.axes = axes, .epsilon = epsilon}).as(n[1].dataType()),
          x.mean(axes, true).as(stash), (x.variance(axes, true) + epsilon).rsqrt().as(stash)};
}

/// From opset 11, a negative index counts from the end.
Outputs oneHotOfValues(const Node& n) {
  const Expression indices = n[0].as(kIndex);
  const Expression depth = n[1].as(kIndex).reshape({});
  return oneHot(n.opset < 11 ? indices : ops::select(indices < 0, indices + depth, indices), depth,
                n.integer("axis", -1), n[2].gather(integerBeside(depth, 1)), n[2].gather(integerBeside(depth, 0)));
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

Outputs countedRange(const Node& n) {
  if (!isFloat(n[0].dataType())) return call(n.op, n.inputs());
  return floatRange(n, ((n[1] - n[0]).as(DataType::DOUBLE) / n[2].as(DataType::DOUBLE)).ceil().as(kIndex));
}

Outputs randomUniform(const Node& n) {
  const std::vector<Long> extents = n.get<std::vector<Long>>("shape");
  const schema::Uniform range{n.number("low", 0), n.number("high", 1), n.get<DataType>("dtype", DataType::FLOAT32)};
  return call(n.op, {n.constant(NDArray::create<Long>({std::ssize(extents)}, extents))}, range);
}

/// The axes of a reduction or a squeeze, which may name one twice.
std::optional<Expression> namedAxes(const Node& n) {
  const std::optional<Expression> axes = n.integers("axes", 1);
  return axes.has_value() ? std::optional(distinctAxes(*axes, n[0])) : std::nullopt;
}

Outputs reduce(const Node& n) {
  const std::optional<Expression> axes = namedAxes(n);
  const bool keepDims = n.flag("keepdims", true);
  if (n.flag("noop_with_empty_axes"))
    return overAxes(n.op, n[0], axes.has_value() ? *axes : integersBeside(n[0], {}), keepDims);
  return reduced(n.op, n[0], axes, keepDims);
}

Outputs sliceOfAxes(const Node& n) {
  const auto list = [&](const char* attribute, size_t input) {
    const std::optional<Expression> given = n.integers(attribute, input);
    return given.has_value() ? std::optional(given->as(kIndex)) : std::nullopt;
  };
  const std::optional<Expression> starts = list("starts", 1);
  const std::optional<Expression> ends = list("ends", 2);
  if (!starts.has_value() || !ends.has_value()) refuse("it lacks its starts or its ends");
  const std::optional<Expression> listed = list("axes", 3);
  const Expression axes = unlessEmpty(listed, call(BuiltIn::range, {call(size, {*starts})}));
  // `reverse` refuses an axis that is named twice, as soon as that shows. Two of them are the same view again.
  const auto reversed = [&](const Expression& array) { return call(reverse, {array, axes}); };
  const Expression x = !listed.has_value() || namesDistinctAxes(axes, n[0]) ? n[0] : reversed(reversed(n[0]));
  const Expression zeros = filledLike(shapeOf(n[0]), NDArray::scalar(Long{0}));
  const Expression ones = filledLike(axes, NDArray::scalar(Long{1}));
  const Expression named = zeros.scatterAdd(axes, ones);
  const auto forEachAxis = [&](const Expression& given, Long otherwise) {
    return ops::select(named, zeros.scatterAdd(axes, given), integerBeside(axes, otherwise));
  };
  const Expression steps = n.has(4) ? forEachAxis(unlessEmpty(n[4].as(kIndex), ones), 1) : zeros + 1;
  Expression begin = zeros.scatterAdd(axes, *starts);
  // Backwards, a start before the first element still takes that element.
  if (knownIntegers(steps < 0) != knownIntegers(zeros) || !n[0].shape().ranked) begin = begin.maximum(-shapeOf(n[0]));
  return call(strided_slice, {x, begin, forEachAxis(*ends, kEnd), steps});
}

/// Applies `along` to x and an axis. Before opset 13, a row is all the axes from `axis` on.
template <class Along>
Expression mapOfRows(const Node& n, Along along) {
  const Long axis = n.integer("axis", n.opset < 13 ? 1 : -1);
  const bool isLast = axis == -1 || (n[0].shape().ranked && axis == n[0].shape().rank() - 1);
  if (n.opset >= 13 || isLast) return along(n[0], axis);
  return call(reshape, {along(flattened(n[0], axis), -1), shapeOf(n[0])});
}

Outputs softmaxOfRows(const Node& n) {
  return mapOfRows(n, [&](const Expression& x, Long axis) { return call(n.op, {x}, schema::Softmax{axis}); });
}

Outputs firstLargestOfRows(const Node& n) {
  return mapOfRows(n, [](const Expression& x, Long axis) {
    const Expression isLargest = x == x.max({axis}, true) || x.isNaN();
    return (isLargest && isLargest.cumsum(axis) == 1).as(x.dataType());
  });
}

Outputs continuousElu(const Node& n) {
  const double alpha = n.number("alpha", 1);
  if (alpha == 0) refuse("alpha must not be 0");
  return ops::select(n[0] > 0, n[0], (ops::select(n[0] > 0, 0, n[0]) / alpha).expm1() * alpha);
}

/// A slice of zeros stays so.
Outputs overNorm(const Node& n) {
  const schema::Reduction along{.axes = {n.integer("axis", -1)}, .keepDims = true};
  return n[0].divNoNan(call(n.integer("p", 2) == 1 ? reduce_norm1 : reduce_norm2, {n[0]}, along));
}

Outputs overDeviation(const Node& n) {
  const auto axes = n.get<std::vector<Long>>("axes", std::vector<Long>{0, 2, 3});
  return (n[0] - n[0].mean(axes, true)) / (n[0].stdev(axes, true) + 1e-9F);
}

Outputs shrunk(const Node& n) {
  const Expression x = n[0].as(computeType(floatType(n[0].dataType())));
  const double bias = n.number("bias", 0);
  const double limit = n.number("lambd", 0.5);
  return ops::select(x < -limit, x + bias, ops::select(x > limit, x - bias, 0)).as(n[0].dataType());
}

/// Without sizes the parts are equal, but with `num_outputs` the last may be shorter.
Outputs splitAlongAxis(const Node& n) {
  const Long axis = n.integer("axis", 0);
  const Long count = n.outputCount();
  const std::optional<Expression> sizes = n.integers("split", 1);
  const Long given = sizes.has_value() ? sizes->shape().length() : 0;
  const bool isUneven = n.find<Long>("num_outputs").has_value();
  if (isUneven && n.integer("num_outputs") != count)
    refuse("num_outputs is ", n.integer("num_outputs"), ", but it has ", count);
  if (count == 0 || (given == 0 && !isUneven))
    return callForAll(builtIn(split), {n[0]}, schema::Split{.count = count, .axis = axis});
  if (given > 0) return callForAll(builtIn(split_v), {n[0], sizes->reshape({count})}, schema::Axis{axis});
  const Expression last = integerBeside(n[0], count - 1);
  const Expression extent = shapeOf(n[0]).gather(integerBeside(n[0], axis));
  const Expression even =
      isUneven ? ((extent + last) / (last + 1)).broadcastTo({count - 1}).concat(0, {integersBeside(n[0], {-1})})
               : (extent / (last + 1)).broadcastTo({count});
  return callForAll(builtIn(split_v), {n[0], unlessEmpty(sizes, even).reshape({count})}, schema::Axis{axis});
}

Outputs triangle(const Node& n) {
  const Expression diagonal = n.has(1) ? n[1].as(kIndex) : integerBeside(n[0], 0);
  if (n.flag("upper", true)) return call(triu, {n[0], diagonal});
  const Expression ones = call(broadcast_to, {n.constant(NDArray::scalar(true)), between(shapeOf(n[0]), -2)});
  return ops::select(call(triu, {ones, diagonal.minimum(0x1p62) + 1}), 0, n[0]);
}

Outputs squeezeAxes(const Node& n) {
  const std::optional<Expression> axes = namedAxes(n);
  return axes.has_value() ? call(n.op, {n[0], *axes}) : call(n.op, {n[0]});
}

Outputs unsqueezeAxes(const Node& n) {
  const std::optional<Expression> axes = n.integers("axes", 1);
  if (!axes.has_value()) refuse("it lacks its axes");
  return call(n.op, {n[0], *axes});
}

constexpr std::string_view kReduces = "axes@-17 keepdims noop_with_empty_axes@18-";

// clang-format off
constexpr auto kRules = std::to_array<Rule>({
    {"Abs", abs, "1"},
    {"Acos", acos, "1"},
    {"Acosh", acosh, "1@9-"},
    {"Add", add, "2"},
    {"And", boolean_and, "2"},
    {"ArgMax", argmax, "1", "axis keepdims select_last_index@12-", &position},
    {"ArgMin", argmin, "1", "axis keepdims select_last_index@12-", &position},
    {"Asin", asin, "1"},
    {"Asinh", asinh, "1@9-"},
    {"Atan", atan, "1"},
    {"Atanh", atanh, "1@9-"},
    {"Cast", cast, "1", "to saturate@19- round_mode@24-", SD_RULE(n[0].as(n.get<DataType>("to")))},
    {"CastLike", cast, "2@15-", "saturate@19- round_mode@24-", SD_RULE(n[0].as(n[1].dataType()))},
    {"Ceil", ceil, "1"},
    {"Celu", partly(elu), "1@12-", "alpha", &continuousElu, Once},
    {"Clip", clipbyvalue, "1@-10 1-3@11-", "min@-10 max@-10", &clip},
    {"Concat", concat, "1-", "axis", SD_RULE(call(n.op, n.inputs(), schema::Concat{.axis = n.integer("axis")}))},
    {"Constant", partly(identity), "0", "value value_float@12- value_floats@12- value_int@12- value_ints@12-", &constant},
    {"ConstantOfShape", partly(broadcast_to), "1@9-", "value", &constantOfShape},
    {"Cos", cos, "1"},
    {"Cosh", cosh, "1@9-"},
    {"CumSum", cumsum, "2@11-", "exclusive reverse", &runningTotals},
    {"Div", divide, "2"},
    {"Elu", elu, "1", "alpha", SD_RULE(n[0].elu(n.number("alpha", 1)))},
    {"Equal", equals, "2"},
    {"Erf", erf, "1@9-"},
    {"Exp", exp, "1"},
    {"Expand", broadcast_to, "2@8-", "", &expand},
    {"Flatten", partly(reshape), "1", "axis", SD_RULE(flattened(n[0], n.integer("axis", 1)))},
    {"Floor", floor, "1"},
    {"Gather", gather, "2", "axis", SD_RULE(gatherAlongAxis(n))},
    {"GatherElements", gather_elements, "2@11-", "axis", SD_RULE(gatherAlongAxis(n))},
    {"GatherND", gather_nd, "2@11-", "batch_dims@12-", SD_RULE(n[0].gatherNd(n[1], n.integer("batch_dims", 0)))},
    {"Gelu", gelu_erf, "1@20-", "approximate=none|tanh",
     SD_RULE(n.find<std::string_view>("approximate") == "tanh" ? n[0].geluTanh() : n[0].geluErf())},
    {"Gemm", matmul, "3@-10 2-3@11-", "alpha beta transA transB", &gemm, Once},
    {"Greater", greater, "2"},
    {"GreaterOrEqual", greater_equal, "2@12-"},
    {"HardSigmoid", partly(clipbyvalue), "1", "alpha beta",
     SD_RULE(hardSigmoid(n[0], n.number("alpha", 0.2F), n.number("beta", 0.5))), Once},
    {"HardSwish", hardswish, "1@14-"},
    {"Hardmax", partly(reduce_max), "1", "axis", &firstLargestOfRows},
    {"Identity", identity, "1", "", SD_RULE(n[0])},
    {"IsInf", isinf, "1@10-", "detect_negative detect_positive", &isInfinite},
    {"IsNaN", isnan, "1@9-"},
    // ONNX Runtime has had this op in all opsets, and writes it into the models that it optimises.
    {"LayerNormalization", layer_norm, "2-3", "axis epsilon stash_type", &normalization},
    {"LeakyRelu", lrelu, "1", "alpha", SD_RULE(n[0].leakyRelu(n.number("alpha", 0.01F)))},
    {"Less", less, "2"},
    {"LessOrEqual", less_equal, "2@12-"},
    {"Log", log, "1"},
    {"LogSoftmax", log_softmax, "1", "axis", &softmaxOfRows},
    {"LpNormalization", partly(reduce_norm2), "1", "axis p=2|1", &overNorm, Once},
    {"MatMul", matmul, "2", "", SD_RULE(product(n[0], n[1]))},
    {"Max", maximum, "1-", "", &foldInputs},
    {"Mean", partly(add), "1-", "", SD_RULE(foldInputs(n)[0] / static_cast<double>(n.inputs().size())), Once},
    {"MeanVarianceNormalization", partly(reduce_stdev), "1@9-", "axes", &overDeviation, Once},
    {"Min", minimum, "1-", "", &foldInputs},
    {"Mish", mish, "1@18-"},
    {"Mod", floormod, "2@10-", "fmod", SD_RULE(call(n.flag("fmod") ? fmod : floormod, n.inputs()))},
    {"Mul", multiply, "2"},
    {"Neg", neg, "1"},
    {"NonZero", nonzero, "1@9-", "", SD_RULE(n[0].nonzero())},
    {"Not", boolean_not, "1"},
    {"OneHot", onehot, "3@9-", "axis", &oneHotOfValues},
    {"Or", boolean_or, "2"},
    {"PRelu", prelu, "2", "", SD_RULE(call(n.op, {n[0], fittedTo(n[1], n[0], "its slope")}).as(n[0].dataType()))},
    {"Pow", Pow, "2", "", &power},
    {"RMSNormalization", rms_norm, "2@23-", "axis epsilon stash_type", &normalization},
    {"RandomUniform", random_uniform, "0", "dtype high low shape", &randomUniform},
    {"Range", BuiltIn::range, "3@11-", "", &countedRange},
    {"Reciprocal", reciprocal, "1"},
    {"ReduceL1", reduce_norm1, "1@-17 1-2@18-", kReduces, &reduce},
    {"ReduceL2", reduce_norm2, "1@-17 1-2@18-", kReduces, &reduce},
    {"ReduceLogSum", partly(reduce_sum), "1@-17 1-2@18-", kReduces, SD_RULE(reduce(n)[0].log()), Once},
    {"ReduceLogSumExp", reduce_logsumexp, "1@-17 1-2@18-", kReduces, &reduce},
    {"ReduceMax", reduce_max, "1@-17 1-2@18-", kReduces, &reduce},
    {"ReduceMean", reduce_mean, "1@-17 1-2@18-", kReduces, &reduce},
    {"ReduceMin", reduce_min, "1@-17 1-2@18-", kReduces, &reduce},
    {"ReduceProd", reduce_prod, "1@-17 1-2@18-", kReduces, &reduce},
    {"ReduceSum", reduce_sum, "1@-12 1-2@13-", "axes@-12 keepdims noop_with_empty_axes@13-", &reduce},
    {"ReduceSumSquare", reduce_sqnorm, "1@-17 1-2@18-", kReduces, &reduce},
    {"Relu", relu, "1"},
    {"Reshape", reshape, "2", "allowzero@14-", SD_RULE(call(n.op, n.inputs(), schema::Reshape{.zeroCopies = !n.flag("allowzero")}))},
    {"Round", rint, "1@11-"},
    {"Selu", partly(elu), "1", "alpha gamma", SD_RULE(n[0].elu(n.number("alpha", 1.67326319F)) * n.number("gamma", 1.05070102F)), Once},
    {"Shape", shape_of, "1", "start@15- end@15-",
     SD_RULE(n.integer("start", 0) == 0 && n.integer("end", kEnd) == kEnd
                 ? shapeOf(n[0]) : between(shapeOf(n[0]), n.integer("start", 0), n.integer("end", kEnd)))},
    {"Shrink", partly(BuiltIn::select), "1@9-", "bias lambd", &shrunk},
    {"Sigmoid", sigmoid, "1"},
    {"Sign", sign, "1@9-"},
    {"Sin", sin, "1"},
    {"Sinh", sinh, "1@9-"},
    {"Size", size, "1", "", SD_RULE(call(n.op, n.inputs()))},
    {"Slice", strided_slice, "1@-9 3-5@10-", "starts@-9 ends@-9 axes@-9", &sliceOfAxes},
    {"Softmax", softmax, "1", "axis", &softmaxOfRows},
    {"Softplus", softplus, "1"},
    {"Softsign", softsign, "1"},
    {"Split", split_v, "1@-12 1-2@13-", "axis split@-12 num_outputs@18-", &splitAlongAxis},
    {"Sqrt", sqrt, "1"},
    {"Squeeze", squeeze, "1@-12 1-2@13-", "axes@-12", &squeezeAxes},
    {"Sub", subtract, "2"},
    {"Sum", partly(add), "1-", "", &foldInputs, Once},
    {"Swish", swish, "1@24-", "alpha",
     SD_RULE(n.number("alpha", 1) == 1 ? n[0].swish() : n[0] * (n[0] * n.number("alpha", 1)).sigmoid()), Once},
    {"Tan", tan, "1"},
    {"Tanh", tanh, "1"},
    // Before opset 10, this op was experimental.
    {"ThresholdedRelu", partly(BuiltIn::select), "1", "alpha", SD_RULE(ops::select(n[0] > n.number("alpha", 1), n[0], 0)), Once},
    {"Tile", tile, "2", "", SD_RULE(call(n.op, n.inputs()))},
    {"TopK", top_k, "1@-9 2@10-", "axis k@-9 largest@11- sorted@11-", &firstInOrder},
    {"Transpose", permute, "1", "perm", SD_RULE(call(n.op, {n[0]}, schema::Axes{n.list("perm")}))},
    {"Trilu", triu, "1-2@14-", "upper", &triangle},
    {"Unsqueeze", expand_dims, "1@-12 2@13-", "axes@-12", &unsqueezeAxes},
    {"Where", BuiltIn::select, "3@9-"},
    {"Xor", boolean_xor, "2"},
});
// clang-format on

}  // namespace

Rules rules() {
  static const std::vector<Rule>& all =
      joined({kRules, arrayRules(), controlRules(), imageRules(), lossRules(), quantizedRules(), sequenceRules()});
  return all;
}

}  // namespace sd::importers::onnx
