// permute(x). The axes may be input 1. Without any, their order is reversed.
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

/// A permutation and its inverse are each other's gradient.
class Permute final : public ViewDefinition {
 public:
  Permute(const OpRow& row, bool inverted)
      : ViewDefinition(row, {.inputs = 1, .optionalInputs = 1, .inplace = true}), inverted_(inverted) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    const std::optional<AxisValues> axes = call.integers(1, call.as<schema::Axes>().axes, "the axes");
    PartialShape& shape = outputs.emplace(x.as(x.type));
    shape.order = 'c';
    if (!axes.has_value() || (!x.ranked && axes->size() == 0)) {
      for (int axis = 0; axis < x.rank(); ++axis) shape.extents[axis] = kUnknown;
      return;
    }
    shape.ranked = true;
    shape.extents = {};
    for (const Long axis : orderOf(*axes, x.ranked ? x.rank() : axes->size()))
      shape.extents.push_back(x.ranked ? x.extents[static_cast<int>(axis)] : kUnknown);
  }

  std::vector<View> views(const Call& call, const ShapeInfo& base) const override {
    return {permuted(base, orderOf(call.knownIntegers(1, call.as<schema::Axes>().axes, "the axes"), base.rank()))};
  }

  void gradient(Backward& backward) const override {
    backward.gradients[0] = call(inverted_ ? BuiltIn::permute : BuiltIn::inverse_permute,
                                 backward.withParameters({backward.g()}), backward.parameters);
  }

 private:
  AxisValues orderOf(const AxisValues& axes, int rank) const {
    AxisValues order = axes.size() == 0 ? reversedAxes(rank) : permutationOf(axes, rank);
    if (!inverted_) return order;
    AxisValues inverted = order;
    for (int axis = 0; axis < rank; ++axis) inverted[static_cast<int>(order[axis])] = axis;
    return inverted;
  }

  bool inverted_;
};

}  // namespace

Definition definePermute(const OpRow& row) { return std::make_unique<Permute>(row, false); }
Definition defineInversePermute(const OpRow& row) { return std::make_unique<Permute>(row, true); }

}  // namespace sd::ops
