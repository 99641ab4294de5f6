// Recurrent layers. Each is one product for the inputs of all steps, and then the op `recurrence`. That has a kernel
// for the usual cells on a CPU, and otherwise unrolls its steps, as its gradient does.
#include "loops/kernels/PackedFactor.h"
#include "ops/declarable/ShapedFormula.h"
#include "ops/declarable/sequences/Cells.h"
#include "ops/declarable/sequences/Lengths.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::ops {
namespace {

/// The extents of a call of `recurrence`, as far as they are known.
struct RecurrentShapes {
  /// After the inputs' terms [steps, batch, directions * gates * units] and the weights, the arrays broadcast.
  enum Input { kGates, kWeights, kBias, kStates };

  explicit RecurrentShapes(const Call& call) : settings(call.as<schema::Recurrent>()), states(statesOf(settings.cell)) {
    const AxisValues x = extentsOfRank(call.inputs[kGates], 3, "as [time, batch, features]");
    const AxisValues weights =
        extentsOfRank(call.inputs[kWeights], 3, "as recurrent weights [directions, gates * units, units]");
    steps = x[0];
    batch = x[1];
    directions = weights[0];
    units = weights[2];
    if (directions != kUnknown) requireWithin(directions, 1, 2, "the number of directions");
    if (call.size() > peepholes() + (settings.cell == Cell::Lstm ? 1 : 0))
      refuse("it has too many arrays to start from");
    const Long rows = times(gatesOf(settings.cell), units);
    requireShape(call.inputs[kWeights], PartialShape(type(call), {directions, rows, units}),
                 "the array of recurrent weights");
    if (x[2] != kUnknown && times(directions, rows) != kUnknown && x[2] != directions * rows)
      refuse("the weights have ", x[2], " rows in all, but the recurrent weights have ", directions * rows);
    requireBroadcasts(call, kBias, {directions, rows}, "the recurrent bias");
    for (int i = 0; i < states; ++i) requireBroadcasts(call, kStates + i, {directions, batch, units}, "a first state");
    requireBroadcasts(call, peepholes(), {directions, times(3, units)}, "the array of peepholes");
    if (call.size() > lengths()) requireLengthsFor(batch, call.inputs[lengths()]);
  }

  static DataType type(const Call& call) { return floatType(promoteAll(call.inputs.first(2))); }
  int lengths() const { return kStates + states; }
  int peepholes() const { return lengths() + 1; }

  CellSettings settings;
  int states;
  Long steps;
  Long batch;
  Long directions;
  Long units;

 private:
  static Long times(Long a, Long b) { return a == kUnknown || b == kUnknown ? kUnknown : a * b; }

  static void requireBroadcasts(const Call& call, int input, ListView<Long> extents, const char* what) {
    if (input >= call.size()) return;
    const PartialShape whole(DataType::BOOL, extents);
    const PartialShape both = within([&] { return broadcastShapes(call.inputs[input], whole, whole.type); }, what);
    if (both.ranked && both.rank() > whole.rank()) refuse(what, " has more than ", whole.rank(), " axes");
    requireShape(both, whole, what);
  }
};

/// It gives the outputs [steps, batch, directions, units], and each last state.
class RecurrenceOp final : public ShapedFormula {
 public:
  explicit RecurrenceOp(const OpRow& row) : ShapedFormula(row, {.inputs = 3, .optionalInputs = 4, .outputs = -1}) {}

  Role roleOf(int /*input*/, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return Role::Operand;
  }
  int outputCount(const Parameters& parameters) const override {
    return 1 + statesOf(Cell{parameters.as<schema::Recurrent>().cell});
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const RecurrentShapes s(call);
    outputs.emplace(PartialShape(RecurrentShapes::type(call), {s.steps, s.batch, s.directions, s.units}));
    for (int i = 0; i < s.states; ++i)
      outputs.emplace(PartialShape(RecurrentShapes::type(call), {s.directions, s.batch, s.units}));
  }

  void lower(const BoundCall& call) const override {
    const RecurrentShapes s(call);
    Lowering& lowering = call.lowering;
    if (call.size() > s.lengths()) requireLengthsWithin(s.steps, lowering, call.input(s.lengths()));
    if (!lowering.device.isHost() || !s.settings.isUsual() || call.size() > s.peepholes() || call.output().isEmpty())
      return ShapedFormula::lower(call);
    const CellSettings& cell = s.settings;
    Recurrence kernel{
        computeType(RecurrentShapes::type(call)),   cell.cell, cell.places, cell.p.backwards, cell.p.resetsFirst,
        cell.activationAt(0, 0) == Activation::Relu};
    const auto whole = [&](int input, ListView<Long> extents, Long otherwise) {
      return (input < call.size() ? call.input(input) : lowering.constant(NDArray::scalar(otherwise)))
          .broadcastTo(extents);
    };
    std::vector inputs{call.input(RecurrentShapes::kGates),
                       weightsFor(kernel, lowering, call.input(RecurrentShapes::kWeights)),
                       whole(RecurrentShapes::kBias, {s.directions, gatesOf(cell.cell) * s.units}, 0),
                       whole(s.lengths(), {s.batch}, s.steps)};
    std::vector outputs{call.output()};
    for (int i = 0; i < s.states; ++i) {
      inputs.push_back(whole(RecurrentShapes::kStates + i, {s.directions, s.batch, s.units}, 0));
      outputs.push_back(*call.outputs[1 + i]);
    }
    lowering.run(kernel, inputs, outputs);
  }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    std::ranges::for_each(inputs, knownExtents);
    const std::vector<PartialShape> given = shapesOf(inputs);
    const RecurrentShapes s({given, parameters});
    const DataType result = RecurrentShapes::type({given, parameters});
    // For each output, its part from each direction.
    std::vector<std::vector<Expression>> parts(1 + s.states);
    for (Long direction = 0; direction < s.directions; ++direction) {
      const std::vector<Expression> own = unrolled(s, inputs, direction, computeType(result));
      for (size_t i = 0; i < own.size(); ++i) parts[i].push_back(own[i]);
    }
    Expressions outputs;
    for (const std::vector<Expression>& own : parts)
      outputs.emplace_back(call(BuiltIn::stack, own, schema::Axis{outputs.empty() ? 2 : 0}).as(result));
    return outputs;
  }

 private:
  static Tensor weightsFor(Recurrence& kernel, Lowering& lowering, const Tensor& weights) {
    const WeightFormat format = formatOf(kernel.type, kernel.type);
    const Long units = weights.extent(2);
    const Tensor matrices =
        lowering.suited(weights, {}).reshaped({weights.length() / units / units, units, units}).transposedMatrices();
    kernel.weightUse = lowering.weightUseOf(matrices, Recurrence::kWeights, format);
    return kernel.weightUse.has_value() ? matrices : PackedFactor::packed(lowering, matrices, format);
  }

  /// One direction's outputs [steps, batch, units], and its last states.
  static std::vector<Expression> unrolled(const RecurrentShapes& s, ListView<Expression> inputs, Long direction,
                                          DataType type) {
    const auto own = [&](int input, ListView<Long> extents) {
      const Expression given = input < std::ssize(inputs) ? inputs[input] : integerBeside(inputs[0], 0);
      return given.as(type).broadcastTo(extents).unstack()[direction];
    };
    const Long rows = gatesOf(s.settings.cell) * s.units;
    CellSettings::Layer layer{direction,
                              own(RecurrentShapes::kWeights, {s.directions, rows, s.units}),
                              own(RecurrentShapes::kBias, {s.directions, rows}),
                              {}};
    if (std::ssize(inputs) > s.peepholes())
      layer.peepholes = own(s.peepholes(), {s.directions, 3 * s.units}).reshape({3, s.units});
    std::vector<Expression> states;
    for (int i = 0; i < s.states; ++i)
      states.push_back(own(RecurrentShapes::kStates + i, {s.directions, s.batch, s.units}));
    const Expression terms =
        inputs[RecurrentShapes::kGates].as(type).reshape({s.steps, s.batch, s.directions, rows}).unstack(2)[direction];
    // Each step's terms make way for its output.
    std::vector<Expression> steps = stepsOf(terms);
    for (Long turn = 0; turn < s.steps; ++turn) {
      const Long time = s.settings.p.backwards == (direction == 0) ? s.steps - 1 - turn : turn;
      std::vector<Expression> next = s.settings.step(layer, steps[time], states);
      steps[time] = next[0];
      if (std::ssize(inputs) > s.lengths()) {
        const Expression isActive = inputs[s.lengths()].reshape({-1, 1}) > integerBeside(terms, time);
        steps[time] = select(isActive, next[0], 0);
        for (int i = 0; i < s.states; ++i) next[i] = select(isActive, next[i], states[i]);
      }
      states = std::move(next);
    }
    states.insert(states.begin(),
                  s.steps == 0 ? states[0].broadcastTo({0, s.batch, s.units}) : call(BuiltIn::stack, steps));
    return states;
  }
};

template <Cell Kind>
Expressions layerFormula(ListView<Expression> inputs, const Parameters& parameters) {
  enum : int { kInput, kWeights, kRecurrentWeights, kBias };
  schema::Recurrent p = parameters.as<schema::Recurrent>();
  p.cell = static_cast<Long>(Kind);
  const Expression& weights = inputs[kWeights];
  extentsOfRank(inputs[kInput].shape(), 3, "as [time, batch, features]");
  extentsOfRank(weights.shape(), 3, "as weights [directions, gates * units, features]");
  const DataType result = floatType(promoteAll(shapesOf(inputs.first(kBias))));
  const DataType type = computeType(result);
  const Expression rows = reshapedTo(weights, {lengthBetween(weights, 0, 2), extentsBetween(weights, 2)});
  const Expression bias =
      call(BuiltIn::broadcast_to, {inputs[kBias].as(type), extentsBetween(weights, 0, 2)}).reshape({-1});
  std::vector<Expression> all(inputs.begin() + kRecurrentWeights, inputs.end());
  all[0] = call(BuiltIn::matmul, {inputs[kInput].as(type), rows}, schema::MatMul{.transposeY = true}) + bias;
  all[1] = inputs[kRecurrentWeights];
  Expressions outputs;
  for (const Expression& output : callForAll(builtIn(BuiltIn::recurrence), all, p))
    outputs.emplace_back(output.as(result));
  outputs[0] = reshapedTo(*outputs[0], {extentsBetween(*outputs[0], 0, 2), lengthBetween(*outputs[0], 2)});
  return outputs;
}

}  // namespace

Definition defineRecurrence(const OpRow& row) { return std::make_unique<RecurrenceOp>(row); }

Definition defineLstm(const OpRow& row) {
  return compositeOf(row, {.inputs = 5, .optionalInputs = 4, .outputs = 3}, layerFormula<Cell::Lstm>);
}

Definition defineGru(const OpRow& row) {
  return compositeOf(row, {.inputs = 5, .optionalInputs = 2, .outputs = 2}, layerFormula<Cell::Gru>);
}

Definition defineRnn(const OpRow& row) {
  return compositeOf(row, {.inputs = 5, .optionalInputs = 2, .outputs = 2}, layerFormula<Cell::Plain>);
}

}  // namespace sd::ops
