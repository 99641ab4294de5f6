// cast(x).
#include "libnd4j/Types.h"
#include "ops/ElementJobs.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

class CastGradient final : public BuiltInDefinition {
 public:
  explicit CastGradient(const OpDefinition& forward) : BuiltInDefinition(forward, {.inputs = 2}) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 0 ? Role::Prototype : Role::Operand;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    requireShape(call.inputs[1], call.inputs[0], "the upstream gradient");
    outputs.emplace(call.inputs[0].as(call.inputs[0].type));
  }

  void lower(const BoundCall& call) const override {
    requireFloatGradient(call.inputs[0].type, call.outputs[0]);
    call.lowering.copy(call.input(1), call.output());
  }

  Flow flow() const override { return Flow::Gradient; }
  void gradient(Backward& backward) const override { backward.gradients[1] = backward.g(); }
};

class Cast final : public BuiltInDefinition {
 public:
  explicit Cast(const OpRow& row) : BuiltInDefinition(row, {.inputs = 1}) {
    gradientOp_ = std::make_unique<CastGradient>(*this);
  }

  void infer(const Call& call, Shapes& outputs) const override {
    outputs.emplace(call.inputs[0].as(dataTypeFromNumber(static_cast<Long>(call.as<schema::Cast>().type))));
  }

  void lower(const BoundCall& call) const override {
    call.lowering.copy(call.input(0), call.output(), call.as<schema::Cast>().type);
  }

  bool gradientReadsOperands() const override { return false; }
};

}  // namespace

Definition defineCast(const OpRow& row) { return std::make_unique<Cast>(row); }

}  // namespace sd::ops
