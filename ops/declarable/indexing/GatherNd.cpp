// gather_nd(x, indices). The indices are [batch..., picks..., depth], and x is [batch..., depth axes, slice...].
#include "ops/declarable/ShapedFormula.h"
#include "ops/formulas/ShapeWords.h"

namespace sd::ops {
namespace {

class GatherNd final : public ShapedFormula {
 public:
  explicit GatherNd(const OpRow& row) : ShapedFormula(row, {.inputs = 2}) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 0 ? Role::Operand : Role::Condition;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    const PartialShape& indices = call.inputs[1];
    if (!isInteger(indices.type) || (indices.ranked && indices.rank() == 0))
      refuse("the indices must be integers with at least one axis, not ", indices);
    if (!x.ranked || !indices.ranked || indices.extents[indices.rank() - 1] == kUnknown) {
      outputs.emplace(PartialShape::unranked(x.type));
      return;
    }
    const Long batchAxes = call.as<schema::GatherNd>().batchAxes;
    requireWithin(batchAxes, 0, std::min(x.rank(), indices.rank() - 1), "the number of batch axes");
    std::vector<Long> extents(indices.extents.begin(), indices.extents.end() - 1);
    const Long depth = indices.extents[indices.rank() - 1];
    requireWithin(depth, 0, x.rank() - batchAxes, "the indices' last extent");
    for (int axis = 0; axis < batchAxes; ++axis) {
      if (extents[axis] == kUnknown) extents[axis] = x.extents[axis];
      if (x.extents[axis] != kUnknown && x.extents[axis] != extents[axis])
        refuse("the array and the indices differ along batch axis ", axis);
    }
    extents.insert(extents.end(), x.extents.begin() + batchAxes + depth, x.extents.end());
    if (extents.size() > kMaxRank) refuse("the result would have more than ", kMaxRank, " axes");
    outputs.emplace(PartialShape(x.type, extents));
  }

  /// Each index looks its share of the slice's number up, which checks it against its own axis.
  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const auto& p = parameters.as<schema::GatherNd>();
    const AxisValues extents = knownExtents(inputs[0]);
    const AxisValues all = knownExtents(inputs[1]);
    const std::vector<Expression> indices =
        all[all.size() - 1] == 0 ? std::vector<Expression>() : inputs[1].unstack(-1);
    const ListView<Long> picks = ListView<Long>(all).first(all.size() - 1);
    const auto named = static_cast<int>(p.batchAxes + std::ssize(indices));
    Expression numbers = integerBeside(inputs[0], 0).broadcastTo(picks);
    std::vector<Long> merged{1};
    for (int axis = named - 1; axis >= 0; merged[0] *= extents[axis--]) {
      const Expression shares =
          call(BuiltIn::range, {integerBeside(numbers, extents[axis])}) * integerBeside(numbers, merged[0]);
      const schema::Gather lookup{.refusesNegative = p.refusesNegative};
      numbers = numbers + (axis < p.batchAxes ? alongAxis(shares, numbers, axis)
                                              : call(BuiltIn::gather, {shares, indices[axis - p.batchAxes]}, lookup));
    }
    merged.insert(merged.end(), extents.begin() + named, extents.end());
    return {inputs[0].reshape(merged).gather(numbers)};
  }
};

}  // namespace

Definition defineGatherNd(const OpRow& row) { return std::make_unique<GatherNd>(row); }

}  // namespace sd::ops
