// loop and scan. Each runs its body on arrays, turn by turn.
#include "ops/declarable/ShapedFormula.h"
#include "ops/declarable/control/Control.h"

namespace sd::ops {
namespace {

PartialShape stackOf(const PartialShape& slice, Long count) {
  if (!slice.ranked) return slice;
  if (slice.rank() == kMaxRank) refuse("a stack would have more than ", kMaxRank, " axes");
  AxisValues extents({count});
  for (const Long extent : slice.extents) extents.push_back(extent);
  return {slice.type, extents};
}

/// The values of all turns, in an array whose room doubles.
class TurnStack {
 public:
  TurnStack(const NDArray& first, Long room, Device device)
      : slice_(first.dataType(), first.extents()),
        all_(NDArray::uninitialized(stackOf(slice_, room).dense(), device)) {}

  void add(const NDArray& value) {
    if (value.extents() != ListView<Long>(slice_.extents))
      refuse("one turn gives ", slice_, " to stack, and another ", value.shape());
    if (count_ == all_.sizeAt(0)) {
      const NDArray full =
          std::exchange(all_, NDArray::uninitialized(stackOf(slice_, 2 * count_).dense(), all_.device()));
      all_.slice(0, 0, count_).assign(full);
    }
    all_.slice(0, count_++, 1).assign(value);
  }

  NDArray values() const { return all_.slice(0, 0, count_); }

 private:
  PartialShape slice_;
  NDArray all_;
  Long count_ = 0;
};

/// A body, whose inputs and whose results both have the states from the place `first` on.
class Body {
 public:
  Body(const Parameters& parameters, int first)
      : region_(*regionsOf(parameters, 1)[0]),
        first_(first),
        stacked_(first + parameters.as<schema::Control>().states) {
    if (region_.resultCount() < stacked_)
      refuse("the body must give at least ", stacked_, " results, not ", region_.resultCount());
  }

  /// The last states, and the stacks of that many turns.
  void infer(ListView<PartialShape> inputs, Long turns, Shapes& outputs) const {
    const std::vector<PartialShape> results = region_.infer(inputs);
    for (Long i = first_; i < stacked_; ++i) {
      requireSameKind(i, inputs[i], results[i]);
      outputs.emplace(inputs[i]);
    }
    for (const PartialShape& result : std::span(results).subspan(stacked_)) outputs.emplace(stackOf(result, turns));
  }

  /// Puts the next states among the inputs, and returns all results. `room` is for the stacks' first turns.
  std::vector<NDArray> takeTurn(std::vector<NDArray>& inputs, Long room, Device device) {
    std::vector<NDArray> results = region_.run(inputs, device);
    for (Long i = first_; i < stacked_; ++i) {
      requireSameKind(i, PartialShape(inputs[i]), PartialShape(results[i]));
      inputs[i] = results[i];
    }
    for (Long i = 0; i < std::ssize(results) - stacked_; ++i) {
      if (i == std::ssize(stacks_)) stacks_.emplace_back(results[stacked_ + i], room, device);
      stacks_[i].add(results[stacked_ + i]);
    }
    return results;
  }

  /// After no turn, a stack's unknown extents are 0. `shapes` are those of the body's inputs.
  std::vector<NDArray> outputs(ListView<NDArray> inputs, ListView<PartialShape> shapes, Device device) const {
    std::vector<NDArray> all(inputs.begin() + first_, inputs.begin() + stacked_);
    for (const TurnStack& stack : stacks_) all.push_back(stack.values());
    if (!stacks_.empty() || region_.resultCount() == stacked_) return all;
    const std::vector<PartialShape> results = region_.infer(shapes);
    for (const PartialShape& result : std::span(results).subspan(stacked_)) {
      AxisValues extents({0});
      for (const Long extent : result.extents) extents.push_back(std::max(extent, Long{0}));
      all.push_back(NDArray::uninitialized(ShapeInfo(result.type, extents), device));
    }
    return all;
  }

 private:
  /// Only a scan's states, which come first, must keep their extents.
  void requireSameKind(Long place, const PartialShape& state, const PartialShape& next) const {
    const bool keepsRank =
        state.ranked && next.ranked && (first_ == 0 || !region_.takesAnyRank(static_cast<int>(place)));
    bool fits = state.type == next.type && (!keepsRank || state.rank() == next.rank());
    for (int axis = 0; fits && first_ == 0 && axis < std::min(state.rank(), next.rank()); ++axis)
      fits = state.extents[axis] == next.extents[axis] || state.extents[axis] == kUnknown ||
             next.extents[axis] == kUnknown;
    if (!fits) refuse("the body makes ", next, " of a state that is ", state);
  }

  const Region& region_;
  Long first_;
  /// The place of the first result to stack.
  Long stacked_;
  std::vector<TurnStack> stacks_;
};

std::vector<PartialShape> shapesOfArrays(ListView<NDArray> arrays) {
  std::vector<PartialShape> shapes;
  for (const NDArray& array : arrays) shapes.emplace_back(array);
  return shapes;
}

class Loop final : public BuiltInDefinition {
 public:
  explicit Loop(const OpRow& row) : BuiltInDefinition(row, {.inputs = -1, .outputs = -1}) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input < 2 ? Role::Parameter : Role::Operand;
  }
  bool isLoop() const override { return true; }
  bool hasEffects() const override { return true; }

  void infer(const Call& call, Shapes& outputs) const override {
    Body(call.parameters, 1).infer(checkedInputs(call), kUnknown, outputs);
  }

  std::vector<NDArray> runLoop(ListView<NDArray> inputs, const Parameters& parameters, Device device) const override {
    checkedInputs({shapesOfArrays(inputs), parameters});
    const TurnLimit limit;
    Body body(parameters, 1);
    const auto most = inputs[0].to(Device::host()).e<Long>(0);
    std::vector<NDArray> own(inputs.begin() + 1, inputs.end());
    NDArray condition = std::exchange(own[0], NDArray::scalar(Long{0}));
    for (Long turn = 0; turn < most && condition.to(Device::host()).e<bool>(0); own[0] = NDArray::scalar(++turn)) {
      TurnLimit::take(1);
      condition = body.takeTurn(own, 1, device)[0];
      requireOneElement(PartialShape(condition), "the body's condition");
    }
    return body.outputs(own, shapesOfArrays(own), device);
  }

 private:
  std::vector<PartialShape> checkedInputs(const Call& call) const {
    std::vector<PartialShape> inputs = regionInputsOf(*this, call);
    requireOneElement(call.inputs[0], "the number of turns");
    requireOneElement(call.inputs[1], "the condition");
    return inputs;
  }
};

/// Its formula, which unrolls it, serves its gradient.
class Scan final : public ShapedFormula {
 public:
  explicit Scan(const OpRow& row) : ShapedFormula(row, {.inputs = -1, .outputs = -1}) {}

  Role roleOf(int /*input*/, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return Role::Operand;
  }
  bool isLoop() const override { return true; }
  bool hasEffects() const override { return true; }
  int outputCount(const Parameters& parameters) const override { return regionsOf(parameters, 1)[0]->resultCount(); }

  void infer(const Call& call, Shapes& outputs) const override {
    const std::vector<PartialShape> inputs = regionInputsOf(*this, call);
    Body(call.parameters, 0).infer(inputs, turnsOf(call), outputs);
  }

  std::vector<NDArray> runLoop(ListView<NDArray> inputs, const Parameters& parameters, Device device) const override {
    const auto& p = parameters.as<schema::Control>();
    const std::vector<PartialShape> given = shapesOfArrays(inputs);
    const std::vector<PartialShape> shapes = regionInputsOf(*this, {given, parameters});
    const Long turns = turnsOf({given, parameters});
    const TurnLimit limit;
    TurnLimit::take(turns);
    Body body(parameters, 0);
    std::vector<NDArray> own(inputs.begin(), inputs.end());
    for (Long turn = 0; turn < turns; ++turn) {
      for (Long i = p.states; i < p.states + p.sequences; ++i) own[i] = inputs[i].slice(0, turn, 1).squeeze({0});
      body.takeTurn(own, turns, device);
    }
    return body.outputs(own, shapes, device);
  }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const auto& p = parameters.as<schema::Control>();
    const Long turns = knownExtents(inputs[p.states])[0];
    const TurnLimit limit;
    TurnLimit::take(turns);
    std::vector<std::vector<Expression>> slices;
    for (const Expression& sequence : inputs.subspan(p.states, p.sequences)) slices.push_back(stepsOf(sequence));
    std::vector<Expression> own(inputs.begin(), inputs.end());
    std::vector<std::vector<Expression>> stacks(outputCount(parameters) - p.states);
    for (Long turn = 0; turn < turns; ++turn) {
      for (Long i = 0; i < p.sequences; ++i) own[p.states + i] = slices[i][turn];
      const Expressions results = p.regions[0]->emit(*inputs[0].builder, own);
      for (Long i = 0; i < std::ssize(results); ++i)
        i < p.states ? void(own[i] = *results[i]) : stacks[i - p.states].push_back(*results[i]);
    }
    Expressions outputs(own.begin(), own.begin() + p.states);
    // Nothing flows into an empty stack, so any constant stands for it.
    for (const std::vector<Expression>& stack : stacks)
      outputs.emplace_back(turns == 0 ? integersBeside(inputs[0], {}) : call(BuiltIn::stack, stack));
    return outputs;
  }

 private:
  static Long turnsOf(const Call& call) {
    const auto& p = call.as<schema::Control>();
    Long turns = kUnknown;
    for (const PartialShape& sequence : call.inputs.subspan(p.states, p.sequences)) {
      const Long own = sequence.ranked ? sequence.extents[0] : kUnknown;
      if (own != kUnknown && turns != kUnknown && own != turns)
        refuse("one sequence has ", turns, " steps, and another ", own);
      turns = std::max(turns, own);
    }
    return turns;
  }
};

}  // namespace

Definition defineLoop(const OpRow& row) { return std::make_unique<Loop>(row); }
Definition defineScan(const OpRow& row) { return std::make_unique<Scan>(row); }

}  // namespace sd::ops
