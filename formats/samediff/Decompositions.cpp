#include "formats/samediff/Decompositions.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "formats/samediff/NodeForms.h"
#include "formats/samediff/WindowForms.h"
#include "graph/model/NodeBuilder.h"
#include "libnd4j/Types.h"
#include "ops/declarable/Derivatives.h"
#include "ops/formulas/Logarithms.h"
#include "ops/nd4j/Dialect.h"
#include "ops/nd4j/Numbers.h"

namespace sd::graph::flat {
namespace {

using ops::BuiltIn;
using ops::call;
using ops::Expression;
using Inputs = std::vector<Expression>;
using Decomposition = std::optional<Expression>;

/// A call of a built-in op.
struct Use {
  const ops::OpDefinition& op;
  Inputs inputs;
  const ops::Parameters& parameters;
  DataType result;

  bool is(ListView<BuiltIn> any) const {
    return std::ranges::any_of(any, [&](BuiltIn one) { return &op == &builtIn(one); });
  }
  ops::Role roleOf(size_t input) const {
    return op.roleOf(static_cast<int>(input), static_cast<int>(inputs.size()), parameters);
  }
  Expression with(const Inputs& others) const { return call(op, others, parameters); }
  /// The op on other inputs, which is not decomposed again.
  Expression asOneNode(const Inputs& others) const {
    return *static_cast<NodeBuilder*>(others[0].builder)->NodeBuilder::apply(op, others, parameters, {})[0];
  }
};

/// SameDiff promotes no operand, and its conditions are bool.
Decomposition withCasts(const Use& use) {
  using enum BuiltIn;
  if (use.is({cast, assign, fill, range, onehot, cross_entropy, kept_boxes, max_pool_pick})) return std::nullopt;
  std::optional<PartialShape> common;
  for (size_t i = 0; i < use.inputs.size(); ++i) {
    const PartialShape input = use.inputs[i].shape();
    if (use.roleOf(i) == ops::Role::Operand)
      common = common.has_value() ? PartialShape::unranked(promote(common->type, input.type)) : input;
  }
  if (!common.has_value()) return std::nullopt;
  const bool isLogic = use.is({boolean_and, boolean_or, boolean_xor, boolean_not, all, any});
  const bool widens = isFloat(use.result) || use.is({reduce_sum, reduce_prod, cumsum, cumprod, matmul});
  DataType type = isLogic ? DataType::BOOL : widens ? use.result : common->type;
  // A number that stands beside an array of floats is compared in that array's type.
  if (!isLogic && use.result == DataType::BOOL && use.inputs.size() == 2)
    type = promoteOperands(use.inputs[0].shape(), use.inputs[1].shape());
  // A scalar op's number has its array's type, and would lose digits in 16 bits.
  if (isFloat(type) && isScalarOp(use.op)) type = computeType(type);
  Inputs inputs = use.inputs;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (use.roleOf(i) == ops::Role::Operand) inputs[i] = inputs[i].as(type);
  }
  if (use.is({select})) inputs[0] = inputs[0].as(DataType::BOOL);
  const bool isSame = std::ranges::equal(inputs, use.inputs, {}, &Expression::value, &Expression::value);
  return isSame ? std::nullopt : Decomposition(use.with(inputs).as(use.result));
}

// ND4J's softplus and log_softmax overflow, so these two shift their exponents.

Expression binaryCrossEntropy(const Expression& x, const Expression& y) {
  const Expression top = x.maximum(0);
  return top - x * y + ((-top).exp() + (x - top).exp()).log();
}

Expression crossEntropy(const Expression& logits, const Expression& targets) {
  // A masked logit must stay finite, since a target of 0 multiplies it.
  const Expression x = logits.as(computeType(floatType(logits.dataType()))).maximum(-1e30);
  const Expression shifted = x - x.max({-1}, true);
  const Expression logShares = shifted - shifted.exp().sum({-1}, true).log();
  if (isFloat(targets.dataType())) return -(targets * logShares).sum({-1});
  const PartialShape shape = logits.shape();
  if (!shape.ranked || shape.extents[shape.rank() - 1] == kUnknown) refuse("the number of classes is not known");
  return -(targets.oneHot(shape.extents[shape.rank() - 1]).as(logShares.dataType()) * logShares).sum({-1});
}

/// SameDiff's norms need axes, and have no epsilon.
Decomposition norm(const Use& use) {
  const bool centres = !use.is({BuiltIn::rms_norm});
  const auto& [axes, epsilon, channelsFirst] = use.parameters.as<schema::Norm>();
  const bool hasAxesInput = use.is({BuiltIn::standardize}) && use.inputs.size() > 1;
  if (hasAxesInput || (centres && epsilon == 0 && !axes.empty())) return std::nullopt;
  const Expression& x = use.inputs[0];
  const Expression distance = centres ? x - x.mean(axes, true) : x;
  Expression z = distance * (distance.square().mean(axes, true) + epsilon).rsqrt();
  for (size_t i = 1; i < use.inputs.size(); ++i) {
    Expression weight = use.inputs[i];
    for (int axis = 2; channelsFirst && use.inputs[i].shape().rank() == 1 && axis < x.shape().rank(); ++axis)
      weight = weight.expandDims(-1);
    z = i == 1 ? z * weight : z + weight;
  }
  return z;
}

/// As a product with ones, since SameDiff's broadcast_to has no gradient, and turns bool into int64.
Expression broadcastView(const Expression& x, const Expression& extents) {
  const DataType type = x.dataType() == DataType::BOOL ? DataType::FLOAT32 : x.dataType();
  return (x * call(BuiltIn::fill, {extents}, schema::Fill{1, type})).as(x.dataType());
}

/// SameDiff's products do not broadcast, and a vector beside a batch is no row or column to them.
Decomposition product(const Use& use) {
  const PartialShape x = use.inputs[0].shape();
  const PartialShape y = use.inputs[1].shape();
  const auto batchOf = [](const PartialShape& factor) {
    return ListView<Long>(factor.extents).first(factor.rank() - 2);
  };
  const auto agree = [](Long a, Long b) { return (a == 1) == (b == 1); };
  const auto& p = use.parameters.as<schema::MatMul>();
  const bool isPlain = !p.transposeX && !p.transposeY && !p.transposeResult;
  if (isPlain && y.rank() == 1 && x.rank() > 1)
    return use.with({use.inputs[0], use.inputs[1].expandDims(-1)}).squeeze({-1});
  if (isPlain && x.rank() == 1 && y.rank() > 1)
    return use.with({use.inputs[0].expandDims(0), use.inputs[1]}).squeeze({-2});
  if (x.rank() < 2 || y.rank() < 2 || std::ranges::equal(batchOf(x), batchOf(y), agree)) return std::nullopt;
  const Expression batch = (use.inputs[0].sum({-2, -1}, true) + use.inputs[1].sum({-2, -1}, true)).shapeOf();
  return use.asOneNode({broadcastView(use.inputs[0], batch), broadcastView(use.inputs[1], batch)});
}

/// SameDiff's select takes three arrays of one shape.
Decomposition selection(const Use& use) {
  const Inputs& given = use.inputs;
  const auto fits = [&](const Expression& one) {
    return one.shape().isComplete() && ListView<Long>(one.shape().extents) == given[0].shape().extents;
  };
  if (std::ranges::all_of(given, fits)) return std::nullopt;
  const Expression extents = (given[0] && given[1] == given[2]).shapeOf();
  return use.asOneNode(
      {broadcastView(given[0], extents), broadcastView(given[1], extents), broadcastView(given[2], extents)});
}

/// SameDiff's numbered reductions go wrong if they keep an axis that is counted from the end.
Decomposition withAxesFromTheStart(const Use& use) {
  const std::vector<PartialShape> shapes = shapesOf(use.inputs);
  const auto& p = use.parameters.as<schema::Reduction>();
  const std::optional<AxisValues> given = ops::Call{shapes, use.parameters}.integers(1, p.axes, "the axes");
  if (!given.has_value() || !p.keepDims) return std::nullopt;
  std::vector<Long> axes(given->begin(), given->end());
  if (std::ranges::none_of(axes, [](Long axis) { return axis < 0; })) return std::nullopt;
  if (shapes[0].ranked) {
    for (Long& axis : axes) axis = normalizeAxis(axis, shapes[0].rank());
    return call(use.op, {use.inputs[0]}, schema::Reduction{axes, true, p.corrected});
  }
  Expression z = call(use.op, {use.inputs[0]}, schema::Reduction{axes, false, p.corrected});
  std::ranges::sort(axes, {}, [](Long axis) { return std::abs(axis); });
  for (const Long axis : axes) z = z.expandDims(axis);
  return z;
}

/// SameDiff does not count a negative index from the end.
Decomposition withIndicesFromTheStart(const Use& use) {
  const auto& p = use.parameters.as<schema::Gather>();
  const Expression& x = use.inputs[0];
  Inputs inputs = use.inputs;
  if (inputs.size() == 1)
    inputs.push_back(p.listedIndices.size() == 1 ? integerBeside(x, p.listedIndices[0])
                                                 : integersBeside(x, p.listedIndices));
  const NDArray* known = inputs[1].shape().elements();
  const auto isNegative = [](Long index) { return index < 0; };
  if (!isSigned(inputs[1].dataType()) || p.refusesNegative ||
      (known != nullptr && std::ranges::none_of(known->toVector<Long>(), isNegative)))
    return std::nullopt;

  const bool hasAxisInput = use.is({BuiltIn::gather}) && inputs.size() > 2;
  const Long axis = p.axis;
  const auto extent = [&] {
    const PartialShape shape = x.shape();
    const Long declared = shape.ranked && !hasAxisInput ? shape.extents[normalizeAxis(axis, shape.rank())] : kUnknown;
    if (declared != kUnknown) return integerBeside(x, declared);
    return x.shapeOf().gather(hasAxisInput ? inputs[2].reshape({1}) : integersBeside(x, {axis})).sum();
  };
  const Expression indices = inputs[1].as(DataType::INT64);
  inputs[1] = indices + (indices < 0).as(DataType::INT64) * extent();
  return static_cast<NodeBuilder*>(x.builder)->NodeBuilder::apply(use.op, inputs, schema::Gather{.axis = axis}, {})[0];
}

/// SameDiff's expand_dims takes one axis.
Decomposition withOneAxisEach(const Use& use) {
  const std::vector<PartialShape> shapes = shapesOf(use.inputs);
  const std::optional<AxisValues> given =
      ops::Call{shapes, use.parameters}.integers(1, use.parameters.as<schema::NewAxes>().axes, "the axes");
  if (!given.has_value() || given->size() < 2 || !shapes[0].ranked) return std::nullopt;
  std::vector<Long> axes;
  for (const Long axis : *given) axes.push_back(normalizeAxis(axis, shapes[0].rank() + given->size()));
  std::ranges::sort(axes);
  Expression z = use.inputs[0];
  for (const Long axis : axes) z = z.expandDims(axis);
  return z;
}

/// SameDiff's own losses are not used, since their gradients are right only at a graph's end.
Decomposition inOtherOps(const Use& use) {
  using enum BuiltIn;
  if (use.inputs.empty()) return std::nullopt;
  const Expression& x = use.inputs[0];
  const Expression& y = use.inputs[std::min<size_t>(1, use.inputs.size() - 1)];
  const auto inputOr = [&](double parameter) {
    return use.inputs.size() > 2 ? ops::ExpressionOrNumber(use.inputs[2].as(use.result))
                                 : ops::ExpressionOrNumber(parameter);
  };
  if (use.is({standardize, layer_norm, rms_norm})) return norm(use);
  if (use.is({gelu_erf})) return x * 0.5 * ((x / std::numbers::sqrt2).erf() + 1);
  if (use.is({gelu_tanh})) return x * ((x + x.cube() * 0.044715) * ops::kGeluRate).sigmoid();
  if (use.is({BuiltIn::log2, BuiltIn::log10}))
    return ops::logarithmToBase(use.is({BuiltIn::log2}) ? 2 : 10, x.as(use.result));
  if (use.is({mish})) return x * x.softplus().tanh();
  if (use.is({reversemod})) return y.mod(x);
  if (use.is({axpy})) return x * inputOr(use.parameters.as<schema::Axpy>().alpha) + y;
  if (use.is({squared_error})) return x.squaredDifference(y);
  if (use.is({absolute_error})) return (x - y).abs();
  if (use.is({binary_cross_entropy})) return binaryCrossEntropy(x, y);
  if (use.is({cross_entropy})) return crossEntropy(x, y);
  if (use.is({huber_error})) {
    const Expression distance = (x - y).abs();
    const Expression near = distance.minimum(inputOr(use.parameters.as<schema::Huber>().threshold));
    return near * (distance - near * 0.5);
  }
  if (use.is({broadcast_to}))
    return broadcastView(x, use.inputs.size() > 1 ? y : integersBeside(x, use.parameters.as<schema::Shape>().shape));
  if (use.is({assign})) return broadcastView(y.as(use.result), x.shapeOf());
  if (use.is({hardswish})) return x.maximum(-3) * ((x + 3) / 6).clip(0, 1);
  if (use.is({conv, conv_transpose}))
    return asConvolution2D(use.inputs, use.parameters.as<schema::Convolution>(), use.is({conv_transpose}));
  if (use.is({max_pool, avg_pool, norm_pool})) {
    const BuiltIn theirs = use.is({max_pool}) ? maxpool2d : use.is({avg_pool}) ? avgpool2d : pnormpool2d;
    return asPooling2D(theirs, x, use.parameters.as<schema::Pool>());
  }
  // Training mode needs to find the first two, and SameDiff has the others.
  const bool staysWhole =
      use.is({batchnorm, dropout_layer, depth_to_space, space_to_depth, batch_to_space_nd, space_to_batch_nd});
  if (use.is({pnormpool2d}) || (use.op.isComposite() && !staysWhole))
    return use.op.formula(use.inputs, use.parameters)[0]->as(use.result);
  if (use.is({PowDerivative}) && y.shape().elements() == nullptr) return y * x.pow(y - 1);
  if (use.is({truncatediv}) && isFloat(use.result)) return x.abs().floorDiv(y.abs()) * x.sign() * y.sign();
  if (use.is({prelu})) return x.relu() - y * (-x).relu();
  // SameDiff loads every variance as a corrected one.
  if (use.is({reduce_variance}) && use.inputs.size() == 1) {
    const auto& p = use.parameters.as<schema::Reduction>();
    if (!p.corrected) return (x - x.mean(p.axes, true)).square().mean(p.axes, p.keepDims);
  }
  return std::nullopt;
}

class Decomposer final : public NodeBuilder {
 public:
  using NodeBuilder::NodeBuilder;

  std::vector<Node> nodes;

  static Decomposition decompositionOf(const Use& use) {
    using enum BuiltIn;
    // An op that takes ND4J's lists as they are is a user's, or ND4J's own.
    if (&use.op.schema() == &ops::schemaOf<Arguments>()) return std::nullopt;
    if (const Decomposition withOtherTypes = use.op.isComposite() ? std::nullopt : withCasts(use))
      return withOtherTypes;
    if (&use.op.schema() == &ops::schemaOf<schema::Reduction>() && ops::nd4j::numberInFiles(use.op).has_value()) {
      if (const Decomposition withOtherAxes = withAxesFromTheStart(use)) return withOtherAxes;
    }
    if (use.is({expand_dims})) return withOneAxisEach(use);
    if (use.is({gather, scatter_add})) return withIndicesFromTheStart(use);
    return use.is({select}) ? selection(use) : use.is({matmul}) ? product(use) : inOtherOps(use);
  }

  ops::Expressions apply(const ops::OpDefinition& op, ListView<Expression> inputs, const ops::Parameters& parameters,
                         ListView<Expression> likes) override {
    const DataType type = inferOutputs({&op, {}, {}, parameters}, shapesOf(inputs)).at(0).type;
    if (const Decomposition decomposed = decompositionOf({op, {inputs.begin(), inputs.end()}, parameters, type}))
      return {decomposed};
    return NodeBuilder::apply(op, inputs, parameters, likes);
  }

 private:
  int addValue(Value value) override { return model.add(std::move(value)); }
  void addNode(Node node) override { nodes.push_back(std::move(node)); }
};

}  // namespace

bool isMisread(const Model& model, const Node& node) {
  using enum BuiltIn;
  const auto is = [&](BuiltIn op) { return node.op == &builtIn(op); };
  const size_t count = node.inputs.size();
  if (count == 0) return false;
  const PartialShape last = model.values[node.inputs.back()].shape();
  if (is(expand_dims)) return count > 1 ? last.length() != 1 : node.parameters.as<schema::NewAxes>().axes.size() > 1;
  if (is(pad) && count == 1) return true;
  if (is(reverse)) return count > 1 && last.elements() == nullptr;
  // A step that is negative and does not divide the distance loses SameDiff an element.
  if (is(range) && count == 3 && !isFloat(last.type))
    return last.elements() == nullptr || last.elements()->e<Long>(0) < -1;
  // One attribute that is a constant number goes into a scalar op's node.
  const bool isInNode = isScalarOp(*node.op) && last.elements() != nullptr && last.isScalar();
  return !isInNode && ops::nd4j::goesBeyondNd4j(*node.op, node.parameters, static_cast<int>(count));
}

std::vector<Node> decompose(Model& model, const Node& node) {
  if (node.outputs.size() != 1) return {};
  Decomposer decomposer(model);
  const DataType type = model.values[node.outputs[0]].type;
  try {
    const Decomposition decomposed =
        Decomposer::decompositionOf({*node.op, decomposer.expressionsOf(node.inputs), node.parameters, type});
    if (!decomposed.has_value()) return {};
    const Expression result = decomposed->as(type);
    // The last node takes over the original's output, so it must give the result and nothing else.
    if (decomposer.nodes.empty() || decomposer.nodes.back().outputs != std::vector{result.value})
      call(BuiltIn::identity, {result});
  } catch (const Error&) {
    return {};
  }
  decomposer.nodes.back().outputs = node.outputs;
  return std::move(decomposer.nodes);
}

}  // namespace sd::graph::flat
