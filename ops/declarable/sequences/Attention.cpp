// attention(queries, keys, values, mask, past) and its `_bp`. A CPU runs kernels. A GPU runs the formula, on as many
// queries at a time as keep the scores small.
#include "libnd4j/Memory.h"
#include "loops/kernels/EagerLowering.h"
#include "ops/declarable/ShapedFormula.h"
#include "ops/declarable/sequences/AttentionShapes.h"
#include "ops/formulas/LoweringBuilder.h"

namespace sd::ops {
namespace {

Role attentionRoleOf(int input) { return input == AttentionShapes::kPast ? Role::Parameter : Role::Operand; }

/// A score that a term swamps keeps its gradient, as in a plain sum.
Expression withTerms(const Expression& scores, const Expression& terms) {
  return select(terms < Attention::kSwamping && scores.isNaN(), 0, scores) + terms;
}

/// Attention with all its scores in memory. Its gradient reaches the mask too.
class AttentionFormula final : public ShapedFormula {
 public:
  explicit AttentionFormula(const OpRow& row) : ShapedFormula(row, {.inputs = 3, .optionalInputs = 2}) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return attentionRoleOf(input);
  }
  void infer(const Call& call, Shapes& outputs) const override { outputs.emplace(AttentionShapes(call).result()); }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    std::ranges::for_each(inputs, knownExtents);
    const std::vector<PartialShape> given = shapesOf(inputs);
    const Call own{given, parameters};
    const auto& p = parameters.as<schema::Attention>();
    const AttentionShapes shapes(own);
    const DataType type = computeType(shapes.type);
    const auto whole = [&](int input) { return inputs[input].as(type).broadcastTo(shapes.extentsOf(input)); };
    // The heads that share their keys become one, with more rows.
    const auto grouped = [&](const Expression& x) {
      AxisValues extents = knownExtents(x);
      const int heads = extents.size() - 3;
      extents[heads + 1] *= std::exchange(extents[heads], shapes.keyHeads) / std::max(shapes.keyHeads, Long{1});
      return x.reshape(extents);
    };
    const schema::MatMul product{.transposeY = true, .alpha = shapes.scaleOf(p)};
    Expression scores = call(BuiltIn::matmul, {grouped(whole(Attention::kQueries)), whole(Attention::kKeys)}, product)
                            .reshape(shapes.extentsOf(Attention::kMask));
    if (hasMask(own)) {
      const Expression& mask = inputs[Attention::kMask];
      scores =
          mask.dataType() == DataType::BOOL ? select(mask, scores, p.maskedScore) : withTerms(scores, mask.as(type));
    }
    if (p.causal) {
      const auto positions = [&](int axis) {
        return call(BuiltIn::range, {integerBeside(scores, shapes.scores[shapes.scores.size() + axis])});
      };
      const bool hasPast = inputs.size() > AttentionShapes::kPast;
      const Expression past =
          hasPast ? inputs[AttentionShapes::kPast].as(DataType::INT64).reshape({}) : integerBeside(scores, 0);
      scores = select(positions(-1) - positions(-2).expandDims(-1) <= past, scores, -HUGE_VAL);
    }
    Expression weights = scores.softmax();
    if (p.zeroesNan) weights = select(weights.isNaN(), 0, weights);
    return {grouped(weights).matmul(whole(Attention::kValues)).reshape(shapes.result().extents).as(shapes.type)};
  }
};

/// A call's inputs as the kernels take them. The call may have the upstream gradient after its `count` own inputs.
class AttentionCall {
 public:
  AttentionCall(const BoundCall& call, int count)
      : call_(call), own_{call.inputs.first(count), call.parameters}, shapes_(own_), p_(call.as<schema::Attention>()) {
    for (int i = 0; i < (hasMask(own_) ? 4 : 3); ++i) {
      const bool staysBool = i == Attention::kMask && call.inputs[i].type == DataType::BOOL;
      const Need need{.type = staysBool ? DataType::BOOL : type(), .layout = Layout::Strided};
      inputs_.push_back(call.lowering.suited(call.inputApart(i), need).broadcastTo(shapes_.extentsOf(i)));
    }
    if (count < call.size()) inputs_.push_back(likeResult(call.inputApart(count)));
    if (count == call.size() && hasWork()) shareRepeatedHeads();
  }

  DataType type() const { return computeType(shapes_.type); }

  /// The kernels take nothing empty.
  bool hasWork() const { return std::ranges::none_of(inputs_, &Tensor::isEmpty); }

  Tensor likeResult(const Tensor& tensor) const {
    AxisValues extents = shapes_.extentsOf(Attention::kQueries);
    extents[extents.size() - 1] = shapes_.valueWidth;
    return tensor.reshaped(extents);
  }

  const Tensor& input(int index) const { return inputs_[index]; }

  /// One output is the result, and three are the gradients in the broadcast inputs' shapes.
  void lower(ListView<Tensor> outputs) const {
    const Attention kernel{type(),        shapes_.scaleOf(p_), causalOffsetOf(own_),
                           hasMask(own_), p_.zeroesNan,        p_.maskedScore};
    if (!call_.lowering.device.isHost()) return lowerInParts(kernel, outputs);
    outputs.size() == 1 ? call_.lowering.run(kernel, inputs_, outputs)
                        : call_.lowering.run(AttentionGradient{kernel}, inputs_, outputs);
  }

 private:
  /// Exporters copy each head of the keys and the values for all the queries' heads that share it. No copy is needed.
  void shareRepeatedHeads() {
    const std::optional<Tensor> keys = distinctHeadsOf(inputs_[Attention::kKeys]);
    const std::optional<Tensor> values = distinctHeadsOf(inputs_[Attention::kValues]);
    if (!keys.has_value() || !values.has_value() || keys->extent(-3) != values->extent(-3)) return;
    inputs_[Attention::kKeys] = *keys;
    inputs_[Attention::kValues] = *values;
  }

  std::optional<Tensor> distinctHeadsOf(const Tensor& repeated) const {
    const std::optional<Tensor> source = call_.lowering.sourceOfCopy(repeated);
    if (!source.has_value() || source->rank() < 3 || source->strides()[source->rank() - 3] != 0 ||
        ListView<Long>(source->extents().last(2)) != ListView<Long>(repeated.extents().last(2)) ||
        repeated.extent(-3) % source->extent(-3) != 0)
      return std::nullopt;
    AxisValues extents(repeated.extents());
    extents[extents.size() - 3] /= source->extent(-3);
    const Tensor once = source->sliced(-3, 0, 1);
    const std::optional<View> view = reshaped(once.shape, extents);
    return view.has_value() ? std::optional(once.view(*view)) : std::nullopt;
  }

  void lowerInParts(const Attention& kernel, ListView<Tensor> outputs) const {
    static const FunctorId kAdd = functorNamed("Add");
    constexpr Long kMostScores = 1 << 23;
    const Tensor& queries = inputs_[Attention::kQueries];
    const Long tokens = queries.extent(-2);
    const Long most =
        divideUp(kMostScores, queries.length() / tokens / shapes_.keyWidth * inputs_[Attention::kKeys].extent(-2));
    std::vector<Tensor> sums(outputs.begin(), outputs.end());
    for (Long first = 0; first < tokens; first += most) {
      const Long count = std::min(most, tokens - first);
      // An eager call gives each part's memory back before the next.
      EagerLowering ofPart(call_.lowering.device);
      Lowering& lowering = call_.lowering.isEager() ? ofPart : call_.lowering;
      LoweringBuilder builder(lowering);
      const std::vector<Expression> results = formulaOfPart(builder, kernel, first, count, outputs.size() > 1);
      lowering.copy(builder.tensorOf(results[0]), outputs[0].sliced(-2, first, count));
      for (size_t i = 1; i < outputs.size(); ++i) {
        const Tensor part = builder.tensorOf(results[i]);
        const Tensor sum = first + count == tokens || lowering.isEager() ? outputs[i] : lowering.temporary(part.shape);
        first == 0 ? lowering.copy(part, sum) : lowering.run(binaryJob(kAdd, sums[i], part, sum));
        sums[i] = sum;
      }
    }
  }

  std::vector<Expression> formulaOfPart(LoweringBuilder& builder, const Attention& kernel, Long first, Long count,
                                        bool isGradient) const {
    std::vector<Expression> inputs;
    for (int i = 0; i < std::ssize(inputs_); ++i)
      inputs.push_back(builder.add(
          i == Attention::kKeys || i == Attention::kValues ? inputs_[i] : inputs_[i].sliced(-2, first, count)));
    if (!kernel.hasMask) inputs.insert(inputs.begin() + Attention::kMask, builder.constant(NDArray::scalar(true)));
    inputs.insert(inputs.begin() + AttentionShapes::kPast,
                  integerBeside(inputs[0], first + kernel.causalOffset.value_or(0)));
    const OpDefinition& formula = builtIn(BuiltIn::attention_formula);
    return callForAll(isGradient ? *formula.gradientOp() : formula, inputs, p_);
  }

  const BoundCall& call_;
  Call own_;
  AttentionShapes shapes_;
  const schema::Attention& p_;
  std::vector<Tensor> inputs_;
};

/// It takes the op's inputs and then g, and gives the gradients of the queries, the keys and the values.
class AttentionGradientOp final : public BuiltInDefinition {
 public:
  explicit AttentionGradientOp(const OpDefinition& forward)
      : BuiltInDefinition(forward, {.inputs = 4, .optionalInputs = 2, .outputs = 3}) {}

  Role roleOf(int input, int inputCount, const Parameters& /*parameters*/) const override {
    return input == inputCount - 1 ? Role::Operand : attentionRoleOf(input);
  }

  void infer(const Call& call, Shapes& outputs) const override {
    requireShape(call.inputs.back(), AttentionShapes({call.inputs.first(call.size() - 1), call.parameters}).result(),
                 "the upstream gradient");
    for (const PartialShape& input : call.inputs.first(3)) outputs.emplace(input.as(input.type));
  }

  void lower(const BoundCall& call) const override {
    for (int i = 0; i < 3; ++i) requireFloatGradient(call.inputs[i].type, call.outputs[i]);
    requireDistinctElements(call.outputs);
    const AttentionCall own(call, call.size() - 1);
    if (!own.hasWork()) return BuiltInDefinition::lower(call);
    const auto isBroadcast = [&](int i) { return call.outputs[i]->length() < own.input(i).length(); };
    std::vector<Tensor> gradients;
    for (int i = 0; i < 3; ++i) {
      const ListView<Long> extents = own.input(i).extents();
      const bool isDirect = !isBroadcast(i) && call.outputs[i]->dataType() == own.type();
      gradients.push_back(isDirect ? call.outputs[i]->reshaped(extents)
                                   : call.lowering.temporary(ShapeInfo(own.type(), extents)));
    }
    own.lower(gradients);
    for (int i = 0; i < 3; ++i) {
      if (isBroadcast(i) || call.outputs[i]->dataType() != own.type())
        call.lowering.run(sumJob(gradients[i], *call.outputs[i], true, 1));
    }
  }

  Flow flow() const override { return Flow::Formula; }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    Expressions gradients = builtIn(BuiltIn::attention_formula).gradientOp()->formula(inputs, parameters);
    gradients.resize(3);
    return gradients;
  }
};

class AttentionOp final : public BuiltInDefinition {
 public:
  explicit AttentionOp(const OpRow& row) : BuiltInDefinition(row, {.inputs = 3, .optionalInputs = 2}) {
    gradientOp_ = std::make_unique<AttentionGradientOp>(*this);
  }

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return attentionRoleOf(input);
  }
  void infer(const Call& call, Shapes& outputs) const override { outputs.emplace(AttentionShapes(call).result()); }

  void lower(const BoundCall& call) const override {
    if (call.output().isEmpty()) return;
    const AttentionCall own(call, call.size());
    own.hasWork() ? own.lower({own.likeResult(call.output())}) : BuiltInDefinition::lower(call);
  }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    return builtIn(BuiltIn::attention_formula).formula(inputs, parameters);
  }

  void gradient(Backward& backward) const override {
    if (backward.inputs.size() > Attention::kMask && backward.wanted[Attention::kMask])
      return builtIn(BuiltIn::attention_formula).gradient(backward);
    std::vector<Expression> inputs = backward.inputs;
    for (Expression& operand : std::span(inputs).first(3)) operand = operand.as(floatType(operand.dataType()));
    inputs.push_back(backward.g());
    std::ranges::copy(callForAll(*gradientOp(), inputs, backward.parameters), backward.gradients.begin());
  }
};

/// The inputs are the queries, the new keys and values, the past ones, and perhaps a mask.
Expressions withPastFormula(ListView<Expression> inputs, const Parameters& parameters) {
  const Expression keys = inputs[3].concat(-2, {inputs[1]});
  const Expression values = inputs[4].concat(-2, {inputs[2]});
  std::vector all{inputs[0], keys, values,
                  inputs.size() > 5 ? inputs[5] : keys.builder->constant(NDArray::scalar(true))};
  if (parameters.as<schema::Attention>().causal) all.push_back(extentOf(inputs[3], -2));
  return {call(BuiltIn::attention, all, parameters), keys, values};
}

}  // namespace

Definition defineAttention(const OpRow& row) { return std::make_unique<AttentionOp>(row); }
Definition defineAttentionFormula(const OpRow& row) { return std::make_unique<AttentionFormula>(row); }

Definition defineAttentionWithPast(const OpRow& row) {
  return compositeOf(row, {.inputs = 5, .optionalInputs = 1, .outputs = 3}, withPastFormula);
}

}  // namespace sd::ops
