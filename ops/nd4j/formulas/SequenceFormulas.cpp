// ND4J's attention and recurrent layers.

#include "ops/declarable/sequences/Cells.h"
#include "ops/formulas/ShapeWords.h"
#include "ops/nd4j/formulas/Formulas.h"
#include "ops/nd4j/formulas/ListFormula.h"

namespace sd::ops::nd4j {
namespace {

Expression matrixTransposed(const Expression& x) {
  return x.shape().rank() == 4 ? x.permute({0, 1, 3, 2}) : x.permute({0, 2, 1});
}

/// Of arrays [batch, heads, time, features], or without the heads. The input `mask`, if there is one, is [batch, time].
/// The I arguments ask for scaled scores, and for the weights as a second output.
Expressions attended(const ListCall& c, const Expression& queries, const Expression& keys, const Expression& values,
                     size_t mask) {
  // What ND4J takes off a masked score.
  constexpr double kMasked = 1e9;
  std::vector inputs{queries, keys, values};
  if (mask < c.inputs.size()) {
    extentsOfRank(c[mask].shape(), 2, "as a mask [batch, time]");
    const Expression offsets = ((c[mask].as(queries.dataType()) - 1) * kMasked).expandDims(1);
    inputs.push_back(queries.shape().rank() == 4 ? offsets.expandDims(1) : offsets);
  }
  const bool scales = c.i(0) != 0;
  Expressions outputs{call(BuiltIn::attention, inputs, schema::Attention{.scale = scales ? 0.0 : 1.0})};
  if (c.iOr(1, 0) == 0) return outputs;
  Expression scores = queries.matmul(matrixTransposed(keys));
  if (scales) scores = scores / extentOf(keys, -1).as(scores.dataType()).sqrt();
  outputs.emplace_back(matrixTransposed((inputs.size() > 3 ? scores + inputs[3] : scores).softmax()));
  return outputs;
}

/// The queries, keys and values are [batch, features, time], or have an axis of heads after the batch.
Expressions plainAttention(const ListCall& c) {
  const int rank = c[0].shape().rank() == 4 ? 4 : 3;
  for (const Expression& operand : c.inputs.first(3))
    extentsOfRank(operand.shape(), rank, "as [batch, features, time]");
  Expressions outputs = attended(c, matrixTransposed(c[0]), matrixTransposed(c[1]), matrixTransposed(c[2]), 3);
  outputs[0] = matrixTransposed(*outputs[0]);
  return outputs;
}

/// After those come a projection [heads, size, features] for each, and one [heads * size, out] for the result.
Expressions multiHeadAttention(const ListCall& c) {
  const auto projected = [&](size_t index) {
    const Expression& weights = c[3 + index];
    extentsOfRank(c[index].shape(), 3, "as [batch, features, time]");
    extentsOfRank(weights.shape(), 3, "as a projection [heads, size, features]");
    const Expression x = matrixTransposed(c[index]);
    const Expression rows = reshapedTo(weights, {lengthBetween(weights, 0, 2), extentsBetween(weights, 2)});
    return reshapedTo(x.matmul(rows.transpose()), {extentsBetween(x, 0, 2), extentsBetween(weights, 0, 2)})
        .permute({0, 2, 1, 3});
  };
  Expressions outputs = attended(c, projected(0), projected(1), projected(2), 7);
  const Expression mixed = outputs[0]->permute({0, 2, 1, 3});
  outputs[0] = matrixTransposed(reshapedTo(mixed, {extentsBetween(mixed, 0, 2), lengthBetween(mixed, 2)}).matmul(c[6]));
  return outputs;
}

/// The upstream gradient comes after the `count` inputs that get a gradient, and before the mask.
Expressions attentionGradients(const ListCall& c, std::string_view name, int count) {
  std::vector<Expression> inputs(c.inputs.begin(), c.inputs.end());
  inputs.erase(inputs.begin() + count);
  Expressions gradients = gradientsOf(name, inputs, Arguments{.i = c.integers(0, 1)}, {c[count]});
  gradients.resize(count);
  return gradients;
}

/// A call of lstmLayer. The inputs are x and the two weights, and then those of Flag that the B arguments announce.
class LstmCall {
 public:
  enum Flag { kBias, kLengths, kFirstOutput, kFirstCell, kPeepholes, kGivesSequence, kGivesLastOutput, kGivesLastCell };

  explicit LstmCall(const ListCall& c) : c_(c), layout_{c.i(0)}, mode_{c.i(1)} {
    requireWithin(c.i(0), 0, static_cast<Long>(Layout::Onnx), "the data format");
    requireWithin(c.i(1), 0, static_cast<Long>(Mode::Stacked), "the direction mode");
    if ((layout_ == Layout::Onnx) != (mode_ == Mode::Stacked))
      refuse("the data format 3 and the direction mode 4 go together");
    if (c.arguments.b.size() <= kGivesLastCell) refuse("it takes 8 B arguments, not ", c.arguments.b.size());
    if (!has(kGivesSequence) && !has(kGivesLastOutput) && !has(kGivesLastCell))
      refuse("its B arguments ask for no output");
  }

  size_t inputCount() const { return placeOf(kGivesSequence); }

  Expressions outputs() const {
    if (c_.inputs.size() != inputCount())
      refuse("its B arguments announce ", inputCount(), " inputs, not ", c_.inputs.size());
    extentsOfRank(c_[0].shape(), 3, "for the time, the batch and the features");
    const Expression x = layout_ == Layout::BatchFirst ? c_[0].permute({1, 0, 2})
                         : layout_ == Layout::TimeLast ? c_[0].permute({2, 0, 1})
                                                       : c_[0];
    const Expression zero = x.builder->constant(NDArray::scalar(0.0F)).as(x.dataType());
    const auto optional = [&](Flag flag) { return has(flag) ? stacked(c_[placeOf(flag)]) : zero; };
    const Expression lengths = has(kLengths) ? c_[placeOf(kLengths)].as(DataType::INT64) : extentOf(x, 0);
    std::vector inputs{inOrder(x),
                       stacked(c_[1]).permute({0, 2, 1}),
                       stacked(c_[2]).permute({0, 2, 1}),
                       optional(kBias),
                       zero,
                       optional(kFirstOutput),
                       optional(kFirstCell)};
    if (has(kLengths) || has(kPeepholes)) inputs.push_back(lengths);
    if (has(kPeepholes)) inputs.push_back(optional(kPeepholes));
    const std::vector<Expression> results = callForAll(builtIn(BuiltIn::lstm_layer), inputs, parameters());
    Expressions outputs;
    if (has(kGivesSequence)) outputs.emplace_back(sequenceOf(inOrder(results[0])));
    for (const Flag flag : {kGivesLastOutput, kGivesLastCell}) {
      const Expression& state = results[1 + flag - kGivesLastOutput];
      const Expression last = has(kLengths) ? select(lengths.reshape({-1, 1}) > 0, state, 0) : state;
      if (has(flag)) outputs.emplace_back(mode_ < Mode::Summed ? last.squeeze({0}) : last);
    }
    return outputs;
  }

 private:
  enum class Layout : Long { TimeFirst, BatchFirst, TimeLast, Onnx };
  /// From Summed on it has both directions.
  enum class Mode : Long { Forward, Backward, Summed, Joined, Stacked };

  bool has(Flag flag) const { return c_.arguments.b[flag]; }
  size_t placeOf(Flag flag) const { return 3 + std::ranges::count(c_.arguments.b.first(flag), true); }
  Expression stacked(const Expression& array) const { return mode_ < Mode::Summed ? array.expandDims(0) : array; }

  /// A layer that only goes backwards starts from the last step, whatever a sequence's length.
  Expression inOrder(const Expression& steps) const { return mode_ == Mode::Backward ? steps.reverse({0}) : steps; }

  /// The T arguments are the cell's bound, and then the alphas and betas of the activations that have them.
  schema::Recurrent parameters() const {
    using enum Activation;
    const ListView<Long> activations = c_.integers(2, 3);
    std::vector<double> slopes;
    size_t next = 1;
    for (const Long number : activations) {
      const Activation activation{number};
      const bool hasBeta = activation == Affine || activation == ScaledTanh;
      const bool hasAlpha = hasBeta || activation == LeakyRelu || activation == ThresholdedRelu || activation == Elu;
      slopes.push_back(hasAlpha ? c_.t(next++) : 0.2);
      slopes.push_back(hasBeta ? c_.t(next++) : 0.5);
    }
    return {.activations = activations, .slopes = ListView<double>(slopes), .cellClip = c_.t(0)};
  }

  Expression sequenceOf(const Expression& joined) const {
    if (mode_ == Mode::Stacked) return call(BuiltIn::stack, joined.split(2, -1), schema::Axis{1});
    Expression sequence = joined;
    if (mode_ == Mode::Summed) {
      const std::vector<Expression> halves = joined.split(2, -1);
      sequence = halves[0] + halves[1];
    }
    return layout_ == Layout::BatchFirst ? sequence.permute({1, 0, 2})
           : layout_ == Layout::TimeLast ? sequence.permute({1, 2, 0})
                                         : sequence;
  }

  const ListCall& c_;
  Layout layout_;
  Mode mode_;
};

Expressions lstmGradients(const ListCall& c) {
  const size_t count = LstmCall(c).inputCount();
  if (c.inputs.size() <= count) refuse("it lacks the upstream gradient");
  return gradientsOf("lstmLayer", c.inputs.first(count), c.arguments, c.inputs.subspan(count));
}

/// The inputs are x [time, batch, features], the first state, the two weights with a gate to each column, and the bias.
Expression gruOutputs(const ListCall& c) {
  const auto rows = [](const Expression& weights) { return weights.transpose().expandDims(0); };
  return callForAll(builtIn(BuiltIn::gru_layer), {c[0], rows(c[2]), rows(c[3]), c[4], c[4].filledWith(0), c[1]},
                    schema::Recurrent{})[0];
}

/// The inputs are x, the state, the weights of the gates and of the candidate, and their biases. It gives the two
/// gates, the candidate and the next state.
Expressions gruCell(const ListCall& c) {
  const std::vector<Expression> gates = (c[0].concat(1, {c[1]}).matmul(c[2]) + c[4]).sigmoid().split(2, 1);
  const Expression candidate = (c[0].concat(1, {gates[0] * c[1]}).matmul(c[3]) + c[5]).tanh();
  return {gates[0], gates[1], candidate, candidate + gates[1] * (c[1] - candidate)};
}

/// A step of TensorFlow's block LSTM. `weights` are those of the gates, of the three peepholes, and the bias. I
/// argument 0 asks for the peepholes, and the T arguments are the forget gate's bias and the cell's bound.
Expressions blockLstmStep(const ListCall& c, const Expression& x, const Expression& lastCell,
                          const Expression& lastOutput, ListView<Expression> weights) {
  const std::vector<Expression> sums = (x.concat(1, {lastOutput}).matmul(weights[0]) + weights[4]).split(4, 1);
  const auto gate = [&](const Expression& sum, const Expression& cell, size_t peephole) {
    return (c.i(0) == 0 ? sum : sum + cell * weights[peephole]).sigmoid();
  };
  const Expression input = gate(sums[0], lastCell, 1);
  const Expression forget = gate(sums[2] + c.t(0), lastCell, 2);
  const Expression candidate = sums[1].tanh();
  const Expression unbounded = candidate * input + lastCell * forget;
  const Expression cell = c.t(1) > 0 ? unbounded.clip(-c.t(1), c.t(1)) : unbounded;
  const Expression output = gate(sums[3], cell, 3);
  const Expression squashed = cell.tanh();
  return {input, cell, forget, output, candidate, squashed, output * squashed};
}

/// The inputs are a length that ND4J does not read, and then those of a step. I argument 1 is the layout: time first,
/// last, or in the middle.
Expressions blockLstm(const ListCall& c) {
  enum : size_t { kCell = 1, kOutput = 6, kResults = 7 };
  requireWithin(c.i(1), 0, 2, "the data format");
  const Long timeAxis = std::array{0, 2, 1}[c.i(1)];
  extentsOfRank(c[1].shape(), 3, "for the time, the batch and the features");
  requireWithin(c.extents(1)[static_cast<int>(timeAxis)], 1, 1 << 16, "the number of steps");
  std::array<std::vector<Expression>, kResults> steps;
  for (const Expression& x : c[1].unstack(timeAxis)) {
    const bool isFirst = steps[kCell].empty();
    const Expressions step = blockLstmStep(c, x, isFirst ? c[2] : steps[kCell].back(),
                                           isFirst ? c[3] : steps[kOutput].back(), c.inputs.subspan(4));
    for (size_t k = 0; k < kResults; ++k) steps[k].push_back(*step[k]);
  }
  Expressions sequences;
  for (const std::vector<Expression>& one : steps)
    sequences.emplace_back(call(BuiltIn::stack, one, schema::Axis{timeAxis}));
  return sequences;
}

}  // namespace

std::vector<FormulaOp> defineSequenceFormulas() {
  return {
      listedFormula("dot_product_attention", {3, 1, -1}, plainAttention),
      listedFormula("dot_product_attention_bp", {4, 1, 3},
                    [](const ListCall& c) { return attentionGradients(c, "dot_product_attention", 3); }),
      listedFormula("multi_head_dot_product_attention", {7, 1, -1}, multiHeadAttention),
      listedFormula("multi_head_dot_product_attention_bp", {8, 1, 7},
                    [](const ListCall& c) { return attentionGradients(c, "multi_head_dot_product_attention", 7); }),
      listedFormula("lstmLayer", {3, 5, -1}, [](const ListCall& c) { return LstmCall(c).outputs(); }),
      listedFormula("lstmLayer_bp", {4, 7, -1}, lstmGradients),
      listedFormula("gru", {5}, gruOutputs),
      listedFormula("gru_bp", {6, 0, 5},
                    [](const ListCall& c) { return gradientsOf("gru", c.inputs.first(5), c.arguments, {c[5]}); }),
      listedFormula("gruCell", {6, 0, 4}, gruCell),
      listedFormula("lstmBlockCell", {8, 0, 7}, SD_ALL_OF(blockLstmStep(c, c[0], c[1], c[2], c.inputs.subspan(3)))),
      listedFormula("lstmBlock", {9, 0, 7}, blockLstm),
  };
}

}  // namespace sd::ops::nd4j
