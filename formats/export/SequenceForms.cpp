// The forms of attention and recurrent layers.
#include "formats/export/Form.h"
#include "formats/onnx/Choices.h"
#include "ops/declarable/sequences/AttentionShapes.h"
#include "ops/declarable/sequences/Cells.h"

namespace sd::exporters {
namespace {

using ops::extentsBetween;

/// Gives each head of the queries its own copy of the keys or the values that it shares with others.
Expression forEachHead(const Expression& x, const Expression& queries) {
  const PartialShape own = x.shape();
  const PartialShape all = queries.shape();
  if (rankNeededOf(x) < 3 || rankNeededOf(queries) < 3) return x;
  const Long heads = own.extents[own.rank() - 3];
  if (heads == 1 || (heads != kUnknown && heads == all.extents[all.rank() - 3])) return x;
  const Expression count = extentOf(queries, -3).maximum(extentOf(x, -3));
  return x.gather(ops::countingTo(count) / (count / extentOf(x, -3)), -3);
}

/// Attention is spelt out, since only the newest runtimes have ONNX's op.
Outputs attending(const Node& n) {
  const auto& p = n.as<schema::Attention>();
  const DataType type = computeType(n.type());
  const Expression queries = n[0].as(type);
  const Expression product =
      call(BuiltIn::matmul, {queries, forEachHead(n[1].as(type), queries)}, schema::MatMul{.transposeY = true});
  Expression scores = p.scale == 0 ? product * extentOf(queries, -1).as(type).rsqrt() : product * p.scale;
  const bool hasMask = n.has(3) && !(n[3].dataType() == DataType::BOOL && n[3].shape().isScalar() && isAlways(n[3], 1));
  if (hasMask)
    scores = n[3].dataType() == DataType::BOOL ? ops::select(n[3], scores, p.maskedScore) : scores + n[3].as(type);
  if (p.causal) {
    const Expression past = n.integers(ops::AttentionShapes::kPast, {0});
    scores = ops::select(ops::distancesFromDiagonal(scores) <= past, scores, -HUGE_VAL);
  }
  Expression weights = scores.softmax();
  // In ONNX, a query that sees no key would get NaN.
  if (hasMask) weights = ops::select(scores.max({-1}, true) == -HUGE_VAL, 0, weights);
  if (p.zeroesNan) weights = ops::select(weights.isNaN(), 0, weights);
  return weights.matmul(forEachHead(n[2].as(type), queries));
}

Outputs rotation(const Node& n) {
  const bool interleaved = n.as<schema::Rotary>().interleaved;
  const DataType type = computeType(n.type());
  const Expression x = n[0].as(type);
  const Expression pairs = extentOf(n[1], -1);
  const auto part = [&](const Expression& begin, const Expression& end, Long step) {
    return x.gather(call(BuiltIn::range, {begin, end, integerBeside(x, step)}), -1);
  };
  const Expression zero = integerBeside(x, 0);
  const Expression real = interleaved ? part(zero, pairs * 2, 2) : part(zero, pairs, 1);
  const Expression imaginary = interleaved ? part(zero + 1, pairs * 2, 2) : part(pairs, pairs * 2, 1);
  const Expression cosines = n[1].as(type);
  const Expression sines = n[2].as(type);
  const Expression turned =
      (real * cosines - imaginary * sines).stack(interleaved ? -1 : -2, {real * sines + imaginary * cosines});
  const Expression joined = ops::reshapedTo(turned, {extentsBetween(x, 0, -1), (pairs * 2).reshape({1})});
  return isAlways(extentOf(x, -1) - pairs * 2, 0) ? joined : joined.concat(-1, {part(pairs * 2, extentOf(x, -1), 1)});
}

/// One call of lstm_layer, gru_layer or rnn_layer.
class RecurrentLayer {
 public:
  explicit RecurrentLayer(const Node& n)
      : n_(n), p_(withCell(n)), cell_(p_), type_(computeType(n.type())), states_(statesOf(cell_.cell)) {
    const PartialShape recurrent = n[kRecurrent].shape();
    directions_ = recurrent.ranked ? recurrent.extents[0] : kUnknown;
    units_ = recurrent.ranked ? recurrent.extents[2] : kUnknown;
    if (directions_ == kUnknown || units_ == kUnknown) throw NoForm{" for recurrent weights whose shape is unknown"};
    if (p_.cellClip != 0) throw NoForm{" for a clipped cell state"};
    if (p_.backwards && directions_ == 2) throw NoForm{" for two directions of which the first runs backwards"};
  }

  Outputs outputs() const {
    const Expression x = n_[0].as(type_);
    const Expression batch = extentsBetween(x, 1, 2);
    const Expression stateShape = integersBeside(x, {directions_}).concat(0, {batch, integersBeside(x, {units_})});
    const size_t lengths = kStates + states_;
    Inputs inputs{x, inOnnxOrder(n_[kWeights]), inOnnxOrder(n_[kRecurrent]), biases(), {}, {}, {}, {}};
    if (n_.has(lengths)) inputs[4] = call(BuiltIn::broadcast_to, {n_[lengths].as(DataType::INT32), batch});
    for (size_t state = kStates; state < lengths && n_.has(state); ++state) {
      if (!isAlways(n_[state], 0)) inputs[state] = call(BuiltIn::broadcast_to, {n_[state].as(type_), stateShape});
    }
    if (n_.has(lengths + 1)) {
      const std::vector<Expression> peepholes =
          n_[lengths + 1].as(type_).broadcastTo({directions_, 3 * units_}).split(3, 1);
      inputs[7] = peepholes[0].concat(1, {peepholes[2], peepholes[1]});
    }

    std::vector<PartialShape> shapes(1 + states_, n_.results[1].as(type_));
    shapes[0] = PartialShape(type_, {kUnknown, directions_, kUnknown, units_});
    std::vector<Expression> all = n_.exporter().addNode(n_.form.onnxOp, inputs, attributes(), shapes);
    all[0] = ops::reshapedTo(all[0].permute({0, 2, 1, 3}),
                             {extentsBetween(x, 0, 2), integersBeside(x, {directions_ * units_})});
    // An empty sequence keeps its first state, where ONNX Runtime gives zeros.
    for (int state = 0; inputs[4].has_value() && state < states_; ++state) {
      const std::optional<Expression>& first = inputs[kStates + state];
      if (first.has_value()) all[1 + state] = ops::select(inputs[4]->expandDims(-1) > 0, all[1 + state], *first);
    }
    return all;
  }

 private:
  /// The states are inputs 5 and 6 in ONNX too.
  enum Input : size_t { kWeights = 1, kRecurrent, kBias, kRecurrentBias, kStates };

  static schema::Recurrent withCell(const Node& n) {
    schema::Recurrent p = n.as<schema::Recurrent>();
    const Cell cell = n.form.op == BuiltIn::lstm_layer  ? Cell::Lstm
                      : n.form.op == BuiltIn::gru_layer ? Cell::Gru
                                                        : Cell::Plain;
    p.cell = static_cast<Long>(cell);
    return p;
  }

  /// Reorders the gates along axis 1. ONNX has an LSTM's as input, output, forget and candidate, and a GRU's as update,
  /// reset and candidate.
  Expression inOnnxOrder(const Expression& weights) const {
    std::vector<int> order = cell_.cell == Cell::Lstm  ? std::vector{0, 3, 1, 2}
                             : cell_.cell == Cell::Gru ? std::vector{1, 0, 2}
                                                       : std::vector{0};
    for (int& gate : order) gate = cell_.places[gate];
    if (std::ranges::is_sorted(order)) return weights.as(type_);
    const std::vector<Expression> gates = weights.as(type_).split(std::ssize(order), 1);
    std::vector<Expression> reordered;
    for (const int place : order) reordered.push_back(gates[place]);
    return call(BuiltIn::concat, reordered, schema::Concat{1});
  }

  std::optional<Expression> biases() const {
    if (isAlways(n_[kBias], 0) && isAlways(n_[kRecurrentBias], 0)) return std::nullopt;
    const auto whole = [&](size_t input) {
      return inOnnxOrder(n_[input].broadcastTo({directions_, gatesOf(cell_.cell) * units_}));
    };
    return whole(kBias).concat(1, {whole(kRecurrentBias)});
  }

  Attributes attributes() const {
    Attributes all{{"hidden_size", units_},
                   {"direction", directions_ == 2 ? "bidirectional"
                                 : p_.backwards   ? "reverse"
                                                  : "forward"}};
    if (p_.clip != 0) all.push_back({"clip", p_.clip});
    if (p_.couplesGates) all.push_back({"input_forget", Long{1}});
    if (cell_.cell == Cell::Gru) all.push_back({"linear_before_reset", Long{!p_.resetsFirst}});
    if (p_.activations.empty()) return all;
    std::vector<std::string> names;
    std::array<std::vector<double>, 2> slopes;
    for (Long direction = 0; direction < directions_; ++direction) {
      for (int number = 0; number < ops::CellSettings::activationsOf(cell_.cell); ++number) {
        const auto& activation =
            importers::onnx::kActivations.at(static_cast<Long>(cell_.activationAt(direction, number)));
        names.emplace_back(activation.name);
        for (size_t i = 0; i < activation.numbers; ++i) slopes[i].push_back(cell_.slopeAt(direction, number, i));
      }
    }
    all.push_back({"activations", names});
    if (!slopes[0].empty()) all.push_back({"activation_alpha", slopes[0]});
    if (!slopes[1].empty()) all.push_back({"activation_beta", slopes[1]});
    return all;
  }

  const Node& n_;
  schema::Recurrent p_;
  ops::CellSettings cell_;
  DataType type_;
  int states_;
  Long directions_;
  Long units_;
};

Outputs recurrentLayer(const Node& n) { return RecurrentLayer(n).outputs(); }

/// ONNX's op takes only the first two axes.
Outputs reversedSequences(const Node& n) {
  const auto& p = n.as<schema::ReverseSequence>();
  const int rank = rankNeededOf(n[0]);
  std::vector<Long> order{normalizeAxis(p.timeAxis, rank), normalizeAxis(p.batchAxis, rank)};
  for (Long axis = 0; axis < rank; ++axis) {
    if (axis != order[0] && axis != order[1]) order.push_back(axis);
  }
  const Expression axes = integersBeside(n[0], order);
  const Expression x = portable(call(BuiltIn::permute, {n[0], axes}));
  // ONNX Runtime would clear a sequence of length 0.
  const Expression lengths = call(BuiltIn::broadcast_to, {n[1].as(kIndex).maximum(1), extentsBetween(x, 1, 2)});
  return call(BuiltIn::inverse_permute,
              {n.exporter().addNode("ReverseSequence", {x, lengths}, {}, {x.shape()})[0], axes});
}

}  // namespace

Forms sequenceForms() {
  using enum BuiltIn;
  static constexpr auto kForms = std::to_array<Form>({
      {attention, &attending},
      {attention_formula, &attending},
      {rotary_embedding, &rotation},
      {lstm_layer, &recurrentLayer, "LSTM"},
      {gru_layer, &recurrentLayer, "GRU"},
      {rnn_layer, &recurrentLayer, "RNN"},
      {reverse_sequence, &reversedSequences},
  });
  return kForms;
}

}  // namespace sd::exporters
