#include "ops/declarable/ShapedFormula.h"
#include "ops/declarable/control/Control.h"

namespace sd::ops {
namespace {

/// The condition is a parameter, so a graph reads it before it plans the node, and plans only the chosen branch.
class IfElse final : public ShapedFormula {
 public:
  explicit IfElse(const OpRow& row) : ShapedFormula(row, {.inputs = -1, .outputs = -1}) {}

  bool isComposite() const override { return true; }
  int outputCount(const Parameters& parameters) const override { return regionsOf(parameters, 2)[0]->resultCount(); }

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 0 ? Role::Parameter : Role::Operand;
  }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const NDArray* condition = inputs[0].shape().elements();
    if (condition == nullptr) refuse("the data of the condition is a null pointer");
    return regionsOf(parameters, 2)[condition->to(Device::host()).e<bool>(0) ? 0 : 1]->emit(*inputs[0].builder,
                                                                                            inputs.subspan(1));
  }

  /// Before the condition is known, an extent is known only if both branches agree on it. A branch that
  /// does not fit the shapes is refused only when it is taken, since the condition may be there to guard it.
  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& condition = call.inputs[0];
    const schema::Regions& branches = regionsOf(call.parameters, 2);
    requireOneElement(condition, "the condition");
    if (branches[0]->resultCount() != branches[1]->resultCount())
      refuse("one branch gives ", branches[0]->resultCount(), " outputs, and the other ", branches[1]->resultCount());
    if (condition.elements() != nullptr) return ShapedFormula::infer(call, outputs);
    std::array<std::vector<PartialShape>, 2> shapes;
    std::array<std::optional<Error>, 2> refusals;
    for (const int branch : {0, 1}) {
      try {
        shapes[branch] = branches[branch]->infer(call.inputs.subspan(1));
      } catch (const Error& error) {
        refusals[branch] = error;
      }
    }
    if (refusals[0].has_value() && refusals[1].has_value()) throw Error(*refusals[0]);
    const auto& one = shapes[refusals[0].has_value() ? 1 : 0];
    const auto& other = shapes[refusals[1].has_value() ? 0 : 1];
    for (size_t i = 0; i < one.size(); ++i) outputs.emplace(common(one[i], other[i]));
  }

  /// A branch may hold a random op.
  bool hasEffects() const override { return true; }

 private:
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
