// gather and gather_elements, and their gradients.

#include "ops/declarable/indexing/Places.h"

namespace sd::ops {
namespace {

/// The places that a gather names. Its indices may be listed among its parameters, and its axis may follow them as an
/// input.
class GatheredPlaces {
 public:
  GatheredPlaces(const Call& call, int indicesInput, bool perElement)
      : indicesInput_(indicesInput),
        listed_(call.size() > indicesInput ? std::nullopt : std::optional(listedIndicesOf(call))),
        indices_(listed_.has_value() ? PartialShape(*listed_) : call.inputs[indicesInput]),
        places_(call.inputs[0], indices_, oneAxis(call, indicesInput + 1, call.as<schema::Gather>().axis), perElement) {
  }

  PartialShape shape() const { return places_.shape(); }

  IndexJob job(const BoundCall& call, const Tensor& table, const Tensor& list) const {
    return places_.job(table, listed_.has_value() ? call.lowering.constant(*listed_) : call.input(indicesInput_), list,
                       call.as<schema::Gather>().refusesNegative);
  }

 private:
  static NDArray listedIndicesOf(const Call& call) {
    const ListView<Long> listed = call.as<schema::Gather>().listedIndices;
    if (listed.empty()) refuse("it takes indices, as input 1 or listed after the axis");
    return listed.size() == 1 ? NDArray::scalar(listed[0]) : NDArray::create<Long>({std::ssize(listed)}, listed);
  }

  int indicesInput_;
  std::optional<NDArray> listed_;
  PartialShape indices_;
  Places places_;
};

/// The op takes x, g and then a gather's other inputs, and adds g up in zeros of x's shape. It has no name in the
/// registry.
class GatherGradient final : public BuiltInDefinition {
 public:
  GatherGradient(const OpRow& row, bool perElement)
      : BuiltInDefinition(row, {.inputs = 2, .optionalInputs = 2}), perElement_(perElement) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return std::array{Role::Prototype, Role::Operand, Role::Condition, Role::Parameter}.at(input);
  }

  void infer(const Call& call, Shapes& outputs) const override {
    requireShape(call.inputs[1], GatheredPlaces(call, 2, perElement_).shape(), "the upstream gradient");
    outputs.emplace(call.inputs[0].as(call.inputs[0].type));
  }

  void lower(const BoundCall& call) const override {
    const Tensor& dx = call.output();
    lowerScatter(call.lowering, GatheredPlaces(call, 2, perElement_).job(call, dx, call.input(1)), Combination::Add,
                 call.lowering.constant(NDArray(dx.dataType(), {})), dx);
  }

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    std::vector<Expression> inputs(backward.inputs.begin() + 1, backward.inputs.end());
    inputs[0] = backward.g();
    backward.gradients[1] = call(perElement_ ? BuiltIn::gather_elements : BuiltIn::gather, inputs, backward.parameters);
  }

 private:
  bool perElement_;
};

class Gather final : public BuiltInDefinition {
 public:
  Gather(const OpRow& row, bool perElement)
      : BuiltInDefinition(row, {.inputs = perElement ? 2 : 1, .optionalInputs = perElement ? 1 : 2}),
        perElement_(perElement) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 0 ? Role::Operand : input == 1 ? Role::Condition : Role::Parameter;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    outputs.emplace(GatheredPlaces(call, 1, perElement_).shape());
  }

  void lower(const BoundCall& call) const override {
    lowerGather(call.lowering, GatheredPlaces(call, 1, perElement_).job(call, call.input(0), call.output()));
  }

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    std::vector<Expression> inputs = backward.inputs;
    inputs.insert(inputs.begin() + 1, backward.g());
    backward.gradients[0] =
        call(perElement_ ? BuiltIn::gather_elements_bp : BuiltIn::gather_bp, inputs, backward.parameters);
  }

 private:
  bool perElement_;
};

}  // namespace

Definition defineGather(const OpRow& row) { return std::make_unique<Gather>(row, false); }
Definition defineGatherElements(const OpRow& row) { return std::make_unique<Gather>(row, true); }
Definition defineGatherGradient(const OpRow& row) { return std::make_unique<GatherGradient>(row, false); }
Definition defineGatherElementsGradient(const OpRow& row) { return std::make_unique<GatherGradient>(row, true); }

}  // namespace sd::ops
