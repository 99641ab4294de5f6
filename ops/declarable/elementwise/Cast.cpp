// cast(x), to the type whose number is I argument 0.
#include "libnd4j/Types.h"
#include "ops/ElementJobs.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

class CastGradient final : public BuiltInDefinition {
 public:
  explicit CastGradient(const OpDefinition& forward) : BuiltInDefinition(gradientNameOf(forward), {.inputs = 2}) {}

  Role roleOf(int input, int /*inputCount*/, const Arguments& /*arguments*/) const override {
    return input == 0 ? Role::Prototype : Role::Operand;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    requireShape(call.inputs[1], call.inputs[0], "the upstream gradient");
    outputs.emplace(call.inputs[0].as(call.inputs[0].type));
  }

  void lower(Lowering& lowering) const override {
    requireFloatGradient(lowering.call.inputs[0].type, lowering.outputs[0]);
    lowering.run(copyJob(lowering.call.array(1), *lowering.outputs[0]));
  }

  bool fuses(const Call& /*call*/) const override { return true; }
  Flow flow() const override { return Flow::Gradient; }
  void gradient(Backward& backward) const override { backward.gradients[1] = backward.g(); }
};

class Cast final : public BuiltInDefinition {
 public:
  explicit Cast(const OpRow& row) : BuiltInDefinition(row, {.inputs = 1, .iArguments = 1}) {
    gradientOp_ = std::make_unique<CastGradient>(*this);
  }

  void infer(const Call& call, Shapes& outputs) const override {
    outputs.emplace(call.inputs[0].as(dataTypeFromNumber(call.arguments.i[0])));
  }

  void lower(Lowering& lowering) const override {
    Job job = copyJob(lowering.call.array(0), *lowering.outputs[0]);
    job.outputs[0].via = dataTypeFromNumber(lowering.call.arguments.i[0]);
    lowering.run(job);
  }

  bool fuses(const Call& /*call*/) const override { return true; }
  bool gradientReadsOperands() const override { return false; }

  std::vector<Property> properties(const Arguments& arguments) const override {
    // Java's names, by the type's number.
    static constexpr std::array kNames{"",       "BOOL",   "",       "HALF", "",     "FLOAT",
                                       "DOUBLE", "BYTE",   "SHORT",  "INT",  "LONG", "UBYTE",
                                       "UINT16", "UINT32", "UINT64", "",     "",     "BFLOAT16"};
    return {{"typeDst", kNames.at(arguments.i.at(0))}};
  }
};

}  // namespace

Definition defineCast(const OpRow& row) { return std::make_unique<Cast>(row); }

}  // namespace sd::ops
