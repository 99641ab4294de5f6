// strided_slice(x), with TensorFlow's rules. Begin, end and steps may be three further inputs.

#include <algorithm>

#include "ops/ElementJobs.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

constexpr int kNoAxis = -1;

/// What the result takes of one of x's axes, or a new axis. The count is kUnknown if the axis's extent is.
struct Cut {
  int axis;
  Long first;
  Long count;
  Long step;
  bool dropped = false;
};

class Slicing {
 public:
  /// The lists start at input `firstList`, if the call has that.
  Slicing(const Call& call, int firstList) : x_(call.inputs[0]), p_(call.as<schema::StridedSlice>()) {
    if (call.size() != firstList && call.size() != firstList + 3)
      refuse("begin, end and steps are inputs together, or not at all");
    const std::array<ListView<Long>, 3> listed{p_.begin, p_.end, p_.steps};
    std::array<AxisValues, 3> lists;
    for (int i = 0; i < 3; ++i) {
      const std::optional<AxisValues> list = call.integers(firstList + i, listed[i], "each list");
      if (!list.has_value()) return;
      lists[i] = *list;
    }
    if (lists[0].size() != lists[1].size() || lists[0].size() != lists[2].size())
      refuse("begin ", ListView<Long>(lists[0]), ", end ", ListView<Long>(lists[1]), " and steps ",
             ListView<Long>(lists[2]), " differ in length");
    if (x_.shapeless) refuse("an empty array with no shape cannot be sliced");
    if (x_.ranked) resolve(lists[0], lists[1], lists[2]);
    known_ = x_.ranked;
  }

  PartialShape shape(DataType type) const {
    const bool keepsRank = x_.ranked && p_.newAxisMask == 0 && p_.shrinkMask == 0;
    if (!known_) return keepsRank ? PartialShape(type, std::vector(x_.rank(), kUnknown)) : PartialShape::unranked(type);
    PartialShape result(type, {});
    for (const Cut& cut : cuts_) {
      if (cut.dropped) continue;
      if (result.rank() == kMaxRank) refuse("the result would have more than ", kMaxRank, " axes");
      result.extents.push_back(cut.count);
    }
    return result;
  }

  /// The slice of an array of x's shape.
  View view(const ShapeInfo& whole) const {
    if (!known_) refuse("the data of begin, end or steps is a null pointer");
    const PartialShape result = shape(whole.dataType());
    Long offset = 0;
    AxisValues strides;
    for (const Cut& cut : cuts_) {
      const Long stride = cut.axis == kNoAxis || result.length() == 0 ? 0 : whole.strides()[cut.axis];
      offset += cut.first * stride;
      if (!cut.dropped) strides.push_back(cut.count > 1 ? cut.step * stride : 1);
    }
    return {offset, ShapeInfo(whole.dataType(), result.extents, strides)};
  }

 private:
  static bool has(Long mask, int entry) { return (mask >> entry & 1) != 0; }

  void resolve(const AxisValues& begin, const AxisValues& end, const AxisValues& steps) {
    int named = 0;
    int ellipses = 0;
    for (int i = 0; i < begin.size(); ++i) {
      ellipses += has(p_.ellipsisMask, i) ? 1 : 0;
      named += has(p_.ellipsisMask, i) || has(p_.newAxisMask, i) ? 0 : 1;
    }
    if (ellipses > 1) refuse("a slice has at most one ellipsis");
    if (named > x_.rank()) refuse("it has ranges for ", named, " axes, but the rank is ", x_.rank());
    int axis = 0;
    const auto takeWhole = [&](int count) {
      for (; count > 0; --count, ++axis) cuts_.push_back({axis, 0, x_.extents[axis], 1});
    };
    for (int i = 0; i < begin.size(); ++i) {
      if (has(p_.ellipsisMask, i)) {
        takeWhole(x_.rank() - named);
      } else if (has(p_.newAxisMask, i)) {
        cuts_.push_back({kNoAxis, 0, 1, 1});
      } else {
        cuts_.push_back(has(p_.shrinkMask, i) ? index(axis, begin[i]) : range(axis, i, begin[i], end[i], steps[i]));
        ++axis;
      }
    }
    takeWhole(x_.rank() - axis);
  }

  Cut index(int axis, Long given) const {
    const Long extent = x_.extents[axis];
    if (extent != kUnknown && (given < -extent || given >= extent))
      refuse("index ", given, " is out of range for axis ", axis, " of ", x_);
    return {axis, given < 0 && extent != kUnknown ? given + extent : given, 1, 1, true};
  }

  Cut range(int axis, int entry, Long begin, Long end, Long step) const {
    if (step == 0) refuse("the step along axis ", axis, " is 0");
    const Long extent = x_.extents[axis];
    if (extent == kUnknown) return {axis, 0, kUnknown, step};
    const Long lowest = step > 0 ? 0 : -1;
    const Long highest = lowest + extent;
    const auto bounded = [&](Long given) { return std::clamp(given < 0 ? given + extent : given, lowest, highest); };
    const Long first = has(p_.beginMask, entry) ? (step > 0 ? lowest : highest) : bounded(begin);
    const Long stop = has(p_.endMask, entry) ? (step > 0 ? highest : lowest) : bounded(end);
    const Long sign = step > 0 ? 1 : -1;
    return {axis, first, (stop - first) * sign > 0 ? (stop - first - sign) / step + 1 : 0, step};
  }

  const PartialShape& x_;
  const schema::StridedSlice& p_;
  bool known_ = false;
  std::vector<Cut> cuts_;
};

/// The op takes x and g, and then the lists.
class StridedSliceGradient final : public BuiltInDefinition {
 public:
  explicit StridedSliceGradient(const OpDefinition& forward)
      : BuiltInDefinition(forward, {.inputs = 2, .optionalInputs = 3}) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 0 ? Role::Prototype : input == 1 ? Role::Operand : Role::Parameter;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    requireShape(call.inputs[1], Slicing(call, 2).shape(x.type), "the upstream gradient");
    outputs.emplace(x.as(x.type));
  }

  void lower(const BoundCall& call) const override {
    requireFloatGradient(call.inputs[0].type, call.outputs[0]);
    if (call.output().isEmpty()) return;
    const Tensor& dx = call.output();
    const Tensor part = dx.view(Slicing(call, 2).view(dx.shape));
    const Tensor g = call.inputApart(1);
    if (part.length() < dx.length()) call.lowering.fill(dx, 0);
    call.lowering.copy(g, part);
  }

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    backward.gradients[1] = call(BuiltIn::strided_slice, backward.withParameters({backward.g()}), backward.parameters);
  }
};

class StridedSlice final : public ViewDefinition {
 public:
  explicit StridedSlice(const OpRow& row) : ViewDefinition(row, {.inputs = 1, .optionalInputs = 3}) {
    gradientOp_ = std::make_unique<StridedSliceGradient>(*this);
  }

  void infer(const Call& call, Shapes& outputs) const override {
    outputs.emplace(Slicing(call, 1).shape(call.inputs[0].type));
  }

  std::vector<View> views(const Call& call, const ShapeInfo& base) const override {
    return {Slicing(call, 1).view(base)};
  }
};

}  // namespace

Definition defineStridedSlice(const OpRow& row) { return std::make_unique<StridedSlice>(row); }

}  // namespace sd::ops
