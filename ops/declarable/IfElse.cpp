// if_else(condition, inputs...), whose two regions are the branches. Both get the inputs after the condition.

#include "ops/declarable/BuiltInDefinition.h"
#include "ops/formulas/Formula.h"
#include "ops/formulas/Region.h"

namespace sd::ops {
namespace {

/// The condition is a parameter, so a graph reads it before it plans the node, and plans only the chosen branch.
class IfElse final : public CompositeDefinition {
 public:
  explicit IfElse(const OpRow& row) : CompositeDefinition(row, {.inputs = -1, .outputs = -1}) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 0 ? Role::Parameter : Role::Operand;
  }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const NDArray* condition = inputs[0].shape().elements();
    if (condition == nullptr) refuse("the data of the condition is a null pointer");
    return emit(condition->e<bool>(0) ? 0 : 1, inputs, parameters);
  }

  /// Before the condition is known, an extent is known only if both branches agree on it. A branch that
  /// does not fit the shapes is refused only when it is taken, since the condition may be there to guard it.
  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& condition = call.inputs[0];
    if (condition.isComplete() && condition.length() != 1) refuse("the condition must be one element, not ", condition);
    if (call.as<schema::Branches>().branches.size() != 2) refuse("it takes two branches");
    if (condition.elements() != nullptr) return CompositeDefinition::infer(call, outputs);

    std::array<Shapes, 2> shapes;
    std::array<std::optional<Error>, 2> refusals;
    for (const int branch : {0, 1}) {
      try {
        inferFormula([&](ListView<Expression> inputs) { return emit(branch, inputs, call.parameters); }, call.inputs,
                     shapes[branch]);
      } catch (const Error& error) {
        refusals[branch] = error;
      }
    }
    if (refusals[0].has_value() && refusals[1].has_value()) throw Error(*refusals[0]);
    const Shapes& one = shapes[refusals[0].has_value() ? 1 : 0];
    const Shapes& other = shapes[refusals[1].has_value() ? 0 : 1];
    if (one.size() != other.size()) refuse("one branch gives ", one.size(), " outputs, and the other ", other.size());
    for (int i = 0; i < one.size(); ++i) outputs.emplace(common(one[i], other[i]));
  }

  Flow flow() const override { return Flow::Refused; }
  /// A branch may hold a random op.
  bool hasEffects() const override { return true; }

 private:
  static Expressions emit(int branch, ListView<Expression> inputs, const Parameters& parameters) {
    return parameters.as<schema::Branches>().branches[branch]->emit(*inputs[0].builder, inputs.subspan(1));
  }

  static PartialShape common(const PartialShape& one, const PartialShape& other) {
    if (one.type != other.type) refuse("one branch gives ", one.type, " where the other gives ", other.type);
    if (!one.ranked || !other.ranked || one.rank() != other.rank()) return PartialShape::unranked(one.type);
    PartialShape shape(one.type, one.extents);
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (one.extents[axis] != other.extents[axis]) shape.extents[axis] = kUnknown;
    }
    return shape;
  }
};

}  // namespace

Definition defineIfElse(const OpRow& row) { return std::make_unique<IfElse>(row); }

}  // namespace sd::ops
