// roll_along(x). The shifts and the axes may be inputs 1 and 2.

#include "ops/declarable/LinearOp.h"

namespace sd::ops {
namespace {

/// Copies the two blocks that swap places along each axis from `axis` on.
void copyRolled(Lowering& lowering, const Tensor& from, const Tensor& to, const AxisValues& shifts, int axis = 0) {
  while (axis < shifts.size() && shifts[axis] == 0) ++axis;
  if (axis == shifts.size()) return lowering.copy(from, to);
  const Long wrapped = shifts[axis];
  const Long rest = from.extent(axis) - wrapped;
  copyRolled(lowering, from.sliced(axis, 0, rest), to.sliced(axis, wrapped, rest), shifts, axis + 1);
  copyRolled(lowering, from.sliced(axis, rest, wrapped), to.sliced(axis, 0, wrapped), shifts, axis + 1);
}

class Roll final : public LinearOp {
 public:
  explicit Roll(const OpRow& row) : LinearOp(row, {.inputs = 1, .optionalInputs = 2}) {}

  void infer(const Call& call, Shapes& outputs) const override {
    const auto& p = call.as<schema::Roll>();
    const PartialShape& x = call.inputs[0];
    const std::optional<AxisValues> shifts = call.integers(1, p.shifts, "the shifts");
    const std::optional<AxisValues> axes = call.integers(2, p.axes, "the axes");
    if (shifts.has_value() && axes.has_value() && shifts->size() != 1 && shifts->size() != axes->size())
      refuse("it takes one shift, or one for each axis, not ", shifts->size());
    for (int i = 0; axes.has_value() && x.ranked && i < axes->size(); ++i) normalizeAxis((*axes)[i], x.rank());
    outputs.emplace(x.as(x.type));
  }

  void lowerForward(const BoundCall& call, const Tensor& x, const Tensor& z) const override { roll(call, x, z, 1); }

  void lowerGradient(const BoundCall& call, const Tensor& /*x*/, const Tensor& g, const Tensor& dx) const override {
    roll(call, g.reshaped(dx.extents()), dx, -1);
  }

 private:
  static void roll(const BoundCall& call, const Tensor& x, const Tensor& z, Long direction) {
    const auto& p = call.as<schema::Roll>();
    Lowering& lowering = call.lowering;
    const AxisValues shifts = call.knownIntegers(1, p.shifts, "the shifts");
    const AxisValues axes = call.knownIntegers(2, p.axes, "the axes");
    const auto moved = [&](Long from, Long shift, Long extent) {
      return (from + direction * (shift % extent) + extent) % extent;
    };
    requireDistinctElements({&z});
    const Tensor source = lowering.apartFrom({&z}, x);
    if (axes.size() == 0 && shifts.size() > 0) {
      const bool isDirect = Need{}.isMetBy(z, lowering.device);
      const Tensor dense = isDirect ? z : lowering.temporary(ShapeInfo(z.dataType(), z.extents()));
      copyRolled(lowering, lowering.suited(source, {}).reshaped({z.length()}), dense.reshaped({z.length()}),
                 AxisValues({moved(0, shifts[0], z.length())}));
      if (!isDirect) lowering.copy(dense, z);
      return;
    }
    AxisValues all(std::vector<Long>(z.rank(), 0));
    for (int i = 0; i < axes.size(); ++i) {
      const int axis = normalizeAxis(axes[i], z.rank());
      all[axis] = moved(all[axis], shifts[shifts.size() == 1 ? 0 : i], z.extent(axis));
    }
    copyRolled(lowering, source, z, all);
  }
};

}  // namespace

Definition defineRoll(const OpRow& row) { return std::make_unique<Roll>(row); }

}  // namespace sd::ops
