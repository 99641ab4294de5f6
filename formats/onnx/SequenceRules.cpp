// The rules of ONNX's attention and recurrent layers.

#include <algorithm>
#include <cmath>

#include "formats/import/Idioms.h"
#include "formats/onnx/Choices.h"
#include "formats/onnx/Onnx.h"
#include "ops/declarable/sequences/Cells.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::importers::onnx {
namespace {

using ops::extentsBetween;

/// [batch, tokens, heads * width] as [batch, tokens, heads, width].
Expression withHeads(const Expression& x, Long heads) {
  if (heads < 1) refuse("an array of 3 axes needs its number of heads");
  const Expression count = integersBeside(x, {heads});
  return ops::reshapedTo(x, {extentsBetween(x, 0, 2), count, extentsBetween(x, 2) / count});
}

Expression withoutHeads(const Expression& x) {
  return ops::reshapedTo(x, {extentsBetween(x, 0, 2), ops::lengthBetween(x, 2)});
}

/// Where the rank is unknown, a number of heads tells that it is 3.
bool hasJoinedHeads(const Node& n, const char* heads) {
  return n[0].shape().ranked ? n[0].shape().rank() == 3 : n.integer(heads, 0) > 0;
}

class AttentionRule {
 public:
  explicit AttentionRule(const Node& n)
      : n_(n),
        isJoined_(hasJoinedHeads(n, "q_num_heads")),
        queries_(byHeads(0, "q_num_heads")),
        keys_(afterPast(byHeads(1, "kv_num_heads"), 4)),
        values_(afterPast(byHeads(2, "kv_num_heads"), 5)),
        past_(n.has(4) ? extentOf(n[4], 2) : integerBeside(n[0], 0)),
        p_{n.flag("is_causal"), n.number("scale", 0)} {}

  Outputs outputs() const {
    const bool showsScores = n_.namesOutput(3) || n_.number("softcap", 0) > 0;
    Outputs all{n_[0], keys_, values_};
    if (showsScores) all.push_back(scoresAndResult(all[0]));
    if (!showsScores) all[0] = call(n_.op, {queries_, keys_, values_, mask(), past_}, p_);
    all[0] = (isJoined_ ? withoutHeads(all[0].permute({0, 2, 1, 3})) : all[0]).as(n_[0].dataType());
    return all;
  }

 private:
  Expression byHeads(size_t input, const char* heads) const {
    return isJoined_ ? withHeads(n_[input], n_.integer(heads, 0)).permute({0, 2, 1, 3}) : n_[input];
  }

  Expression afterPast(const Expression& x, size_t past) const { return n_.has(past) ? n_[past].concat(2, {x}) : x; }

  static Expression hiding(const Expression& isSeen, const Expression& x) {
    return x.dataType() == DataType::BOOL ? isSeen && x : ops::select(isSeen, x, -HUGE_VAL);
  }

  static Expression positionsIn(const Expression& x) { return call(BuiltIn::range, {extentOf(x, 2)}); }

  /// From opset 24, a short mask hides the keys past its end, and so does each batch's number of keys.
  Expression mask() const {
    Expression all = n_.has(3) ? n_[3] : n_.constant(NDArray::scalar(true));
    if (isInteger(all.dataType())) all = all.as(DataType::FLOAT32);
    const PartialShape shape = all.shape();
    if (n_.opset >= 24 && n_.has(3) && !shape.isScalar()) {
      // A mask for a single key broadcasts.
      const Expression width = extentOf(all, -1);
      const Expression missing = ops::select(width == 1, 0, (extentOf(keys_, 2) - width).maximum(0));
      const Expression amounts = integersBeside(all, {0}).concat(0, {missing.reshape({1})});
      all = call(BuiltIn::pad, {all, amounts}, schema::Pad{.value = shape.type == DataType::BOOL ? 0 : -HUGE_VAL});
    }
    return n_.has(6) ? hiding(positionsIn(keys_) < n_[6].reshape({-1, 1, 1, 1}), all) : all;
  }

  /// Spells attention out, and returns the stage of the scores that the node asks for. A cap leaves hidden keys hidden.
  Expression scoresAndResult(Expression& result) const {
    const DataType type = computeType(n_[0].dataType());
    const auto forEachHead = [&](const Expression& x) {
      const Expression heads = extentOf(queries_, 1);
      return x.as(type).gather(countingTo(heads) / (heads / extentOf(x, 1)), 1);
    };
    const Expression product =
        call(BuiltIn::matmul, {queries_.as(type), forEachHead(keys_)}, schema::MatMul{.transposeY = true});
    std::vector stages{p_.scale == 0 ? product * extentOf(queries_, 3).as(type).rsqrt() : product * p_.scale};
    const Expression given = mask();
    Expression scores = given.dataType() == DataType::BOOL ? hiding(given, stages[0]) : stages[0] + given.as(type);
    if (p_.causal) scores = hiding(positionsIn(keys_) <= (positionsIn(queries_) + past_).expandDims(-1), scores);
    stages.push_back(scores);
    const double cap = n_.number("softcap", 0);
    stages.push_back(cap > 0 ? hiding(scores != -HUGE_VAL, (scores / cap).tanh() * cap) : scores);
    stages.push_back(stages.back().softmax());
    result = stages.back().matmul(forEachHead(values_));
    return stages[n_.integer("qk_matmul_output_mode", 0)].as(n_[0].dataType());
  }

  const Node& n_;
  bool isJoined_;
  Expression queries_;
  Expression keys_;
  Expression values_;
  Expression past_;
  schema::Attention p_;
};

Outputs rotation(const Node& n) {
  const bool isJoined = hasJoinedHeads(n, "num_heads");
  const Expression x = isJoined ? withHeads(n[0], n.integer("num_heads", 0)) : n[0];
  const Long width = n.integer("rotary_embedding_dim", 0);
  const auto table = [&](size_t input) {
    const Expression rows = n.has(3) ? n[input].gather(n[3]) : n[input];
    const Expression pairs = width == 0 ? extentOf(x, -1) / 2 : integerBeside(x, width / 2);
    return rows.gather(countingTo(pairs), -1).expandDims(isJoined ? 2 : 1);
  };
  const Expression turned = x.rotaryEmbedding(table(1), table(2), n.flag("interleaved"));
  return isJoined ? withoutHeads(turned) : turned;
}

/// Each alpha and each beta goes to the next activation that takes one.
void readActivations(const Node& n, schema::Recurrent& p) {
  std::array<std::vector<double>, 2> given;
  for (const size_t i : {0, 1}) {
    const auto list = n.find<std::shared_ptr<const NDArray>>(i == 0 ? "activation_alpha" : "activation_beta");
    if (list.has_value()) given[i] = (*list)->reverse().toVector<double>();
  }
  std::vector<Long> activations;
  std::vector<double> slopes;
  for (const std::string_view name :
       n.get<std::vector<std::string_view>>("activations", std::vector<std::string_view>())) {
    const auto* found = std::ranges::find(kActivations, name, &ActivationName::name);
    if (found == kActivations.end()) throw Lack{concatenate("the activation ", name)};
    activations.push_back(found - kActivations.begin());
    for (const size_t i : {0, 1}) {
      const bool takes = i < found->numbers;
      slopes.push_back(!takes ? 0 : given[i].empty() ? found->defaults[i] : given[i].back());
      if (takes && !given[i].empty()) given[i].pop_back();
    }
  }
  p.activations = activations;
  p.slopes = slopes;
}

/// The node's inputs are x, the two weights, the biases, the lengths, the first states and the peepholes.
Outputs recurrentLayerWith(const Node& n, const Expression& weights, const Expression& recurrent) {
  const bool isLstm = n.op == BuiltIn::lstm_layer;
  const bool isGru = n.op == BuiltIn::gru_layer;
  const Long direction = n.choice("direction", {"forward", "reverse", "bidirectional"});
  schema::Recurrent p{.backwards = direction == 1,
                      .resetsFirst = isGru && !n.flag("linear_before_reset"),
                      .couplesGates = n.flag("input_forget"),
                      .clip = n.number("clip", 0)};
  if (isLstm || isGru) p.gates = isLstm ? std::vector<Long>{0, 2, 3, 1} : std::vector<Long>{1, 0, 2};
  readActivations(n, p);
  requireShape(
      recurrent.shape(),
      PartialShape(recurrent.dataType(), {direction == 2 ? 2 : 1, kUnknown, n.integer("hidden_size", kUnknown)}),
      "the array of recurrent weights");

  const bool isBatchFirst = n.flag("layout");
  const auto timeFirst = [&](const Expression& x) { return isBatchFirst ? x.permute({1, 0, 2}) : x; };
  const Expression x = timeFirst(n[0]);
  const Expression zero = n.constant(NDArray(x.dataType(), {}));
  std::vector inputs{x, weights, recurrent, zero, zero};
  if (n.has(3)) std::ranges::copy(n[3].split(2, -1), inputs.begin() + 3);
  for (size_t state = 5; state < (isLstm ? 7U : 6U); ++state)
    inputs.push_back(n.has(state) ? timeFirst(n[state]) : zero);
  if (n.has(4) || n.has(7)) inputs.push_back(n.has(4) ? n[4] : extentOf(x, 0));
  if (n.has(7)) {
    const std::vector<Expression> peepholes = n[7].split(3, -1);
    inputs.push_back(peepholes[0].concat(-1, {peepholes[2], peepholes[1]}));
  }

  Outputs outputs = callForAll(builtIn(n.op), inputs, p);
  const Expression all = ops::reshapedTo(
      outputs[0], {extentsBetween(x, 0, 2), extentsBetween(recurrent, 0, 1), extentsBetween(recurrent, 2, 3)});
  // As in ONNX Runtime, an empty sequence ends in zeros.
  for (Expression& state : std::span(outputs).subspan(1))
    state = timeFirst(n.has(4) ? ops::select(n[4].reshape({-1, 1}) > 0, state, 0) : state);
  outputs[0] = isBatchFirst ? all.permute({1, 0, 2, 3}) : all.permute({0, 2, 1, 3});
  return outputs;
}

Outputs recurrentLayer(const Node& n) { return recurrentLayerWith(n, n[1], n[2]); }

/// Its weights are transposed bytes, with a scale for each direction or each column. ONNX Runtime quantises x too.
Outputs quantizedLstm(const Node& n) {
  const auto weights = [&](size_t input, size_t scale) {
    const auto aligned = [&](const Expression& numbers) {
      return ops::reshapedTo(numbers, {extentsBetween(numbers, 0, 1), integersBeside(numbers, {1, -1})});
    };
    return ((n[input] - aligned(n[scale + 1]).as(n[scale].dataType())) * aligned(n[scale])).permute({0, 2, 1});
  };
  return recurrentLayerWith(n, weights(1, 8), weights(2, 10));
}

#define SD_RECURRENT \
  "activation_alpha activation_beta activations clip direction=forward|reverse|bidirectional hidden_size layout@14-"

// clang-format off
constexpr auto kSequenceRules = std::to_array<Rule>({
    {"Attention", BuiltIn::attention, "3-6@23 3-7@24-",
     "is_causal kv_num_heads q_num_heads qk_matmul_output_mode=0|1|2|3 scale softcap softmax_precision", SD_RULE(AttentionRule(n).outputs())},
    {"GRU", BuiltIn::gru_layer, "3-6", SD_RECURRENT " linear_before_reset", &recurrentLayer},
    {"LSTM", BuiltIn::lstm_layer, "3-8", SD_RECURRENT " input_forget", &recurrentLayer},
    {"RNN", BuiltIn::rnn_layer, "3-6", SD_RECURRENT, &recurrentLayer},
    {"ReverseSequence", BuiltIn::reverse_sequence, "2@10-", "batch_axis time_axis",
     SD_RULE(n[0].reverseSequence(n[1], n.integer("time_axis", 0), n.integer("batch_axis", 1)))},
    {"RotaryEmbedding", BuiltIn::rotary_embedding, "3-4@23-", "interleaved num_heads rotary_embedding_dim", &rotation},
    {"com.microsoft.DynamicQuantizeLSTM", partly(BuiltIn::lstm_layer), "3-12", SD_RECURRENT " input_forget", &quantizedLstm},
});
// clang-format on

#undef SD_RECURRENT

}  // namespace

Rules sequenceRules() { return kSequenceRules; }

}  // namespace sd::importers::onnx
