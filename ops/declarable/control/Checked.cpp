// checked(x, condition): x, or a refusal where the condition fails. Formulas check elements with it.

#include "libnd4j/Printable.h"
#include "loops/kernels/RangeCheck.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

class Checked final : public BuiltInDefinition {
 public:
  explicit Checked(const OpRow& row) : BuiltInDefinition(row, {.inputs = 2}) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 0 ? Role::Operand : Role::Condition;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    if (call.inputs[1].type != DataType::BOOL) refuse("the condition must be of bools");
    outputs.emplace(call.inputs[0].as(call.inputs[0].type));
  }

  void lower(const BoundCall& call) const override {
    requireWithin(call.lowering, call.input(1), {1, HUGE_VAL},
                  [message = textOf(call.as<schema::Checked>().message)](const NDArray& /*outlier*/) {
                    refuse(printable(message));
                  });
    call.lowering.copy(call.input(0), call.output());
  }

  Flow flow() const override { return Flow::Gradient; }
  bool gradientReadsOperands() const override { return false; }
  void gradient(Backward& backward) const override { backward.gradients[0] = backward.g(); }
};

}  // namespace

Definition defineChecked(const OpRow& row) { return std::make_unique<Checked>(row); }

}  // namespace sd::ops
