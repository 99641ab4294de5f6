// Dropout, whose mask follows from a seed, the number of a step, and each element's place in C order.

#include "libnd4j/Types.h"
#include "loops/kernels/Generator.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

/// seeded_uniform(like, step): float32 numbers from 0 up to 1.
class SeededUniform final : public BuiltInDefinition {
 public:
  explicit SeededUniform(const OpRow& row) : BuiltInDefinition(row, {.inputs = 2}) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 0 ? Role::Prototype : Role::Condition;
  }

  Flow flow() const override { return Flow::Stopped; }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& step = call.inputs[1];
    if (!isInteger(step.type) || (step.isComplete() && step.length() != 1))
      refuse("the step must be one integer, not ", step);
    outputs.emplace(call.inputs[0].as(DataType::FLOAT32));
  }

  void lower(const BoundCall& call) const override {
    const Generator draws{.kind = Generator::Kind::Seeded, .first = call.as<schema::Dropout>().seed, .step = 0x1p-24};
    call.lowering.run(draws, {call.lowering.suited(call.input(1), {DataType::INT64})}, {call.output()});
  }
};

class Dropout final : public CompositeDefinition {
 public:
  explicit Dropout(const OpRow& row) : CompositeDefinition(row, {.inputs = 1, .optionalInputs = 1}) {}

  const OpDefinition& inGraphs(int inputCount) const override {
    return inputCount == 1 ? builtIn(BuiltIn::dropout_layer) : *this;
  }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const double rate = checkedRate(parameters);
    const Expression x = inputs[0].as(floatType(inputs[0].dataType()));
    const Expression step = inputs.size() > 1 ? inputs[1] : integerBeside(x, 0);
    const Expression scaled = x.as(computeType(x.dataType())) * (rate == 1 ? 0 : 1 / (1 - rate));
    return {select(call(BuiltIn::seeded_uniform, {x, step}, parameters) < rate, 0, scaled).as(x.dataType())};
  }

  static double checkedRate(const Parameters& parameters) {
    const double rate = parameters.as<schema::Dropout>().rate;
    if (!(rate >= 0 && rate <= 1)) refuse("the rate must be from 0 to 1, not ", rate);
    return rate;
  }
};

/// A graph's dropout, which passes x on until training mode puts the real one in its place.
class DropoutLayer final : public CompositeDefinition {
 public:
  explicit DropoutLayer(const OpRow& row) : CompositeDefinition(row, {.inputs = 1}) {}

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    Dropout::checkedRate(parameters);
    return {inputs[0].as(floatType(inputs[0].dataType()))};
  }
};

}  // namespace

Definition defineDropout(const OpRow& row) { return std::make_unique<Dropout>(row); }
Definition defineDropoutLayer(const OpRow& row) { return std::make_unique<DropoutLayer>(row); }
Definition defineSeededUniform(const OpRow& row) { return std::make_unique<SeededUniform>(row); }

}  // namespace sd::ops
