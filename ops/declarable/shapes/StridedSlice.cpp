// strided_slice(x), with TensorFlow's rules. The I arguments are five masks, and then begin, end and steps, unless
// those are three further inputs.
#include <algorithm>

#include "ops/ElementJobs.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

/// Bit i of each is about entry i of the three lists.
enum Mask { kFromStart, kEllipsis, kToEnd, kNewAxis, kSingleIndex, kMasks };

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
  Slicing(const Call& call, int firstList) : x_(call.inputs[0]), masks_(call.arguments.i.first(kMasks)) {
    const ListView<Long> listed = call.arguments.i.subspan(kMasks);
    if (call.size() != firstList && call.size() != firstList + 3)
      refuse("begin, end and steps are inputs together, or not at all");
    const size_t third = listed.size() / 3;
    std::array<AxisValues, 3> lists;
    for (int i = 0; i < 3; ++i) {
      const std::optional<AxisValues> list =
          call.integers(firstList + i, listed.subspan(i * third, third), "each list");
      if (!list.has_value()) return;
      lists[i] = *list;
    }
    const bool even = call.size() > firstList || listed.size() % 3 == 0;
    if (!even || lists[0].size() != lists[1].size() || lists[0].size() != lists[2].size())
      refuse("begin, end and steps must have one length");
    if (x_.shapeless) refuse("an empty array with no shape cannot be sliced");
    if (x_.ranked) resolve(lists[0], lists[1], lists[2]);
    known_ = x_.ranked;
  }

  PartialShape shape(DataType type) const {
    const bool keepsRank = x_.ranked && masks_[kNewAxis] == 0 && masks_[kSingleIndex] == 0;
    if (!known_) return keepsRank ? PartialShape(type, std::vector(x_.rank(), kUnknown)) : PartialShape::unranked(type);
    PartialShape result(type, {});
    for (const Cut& cut : cuts_) {
      if (cut.dropped) continue;
      if (result.rank() == kMaxRank) refuse("the result would have more than ", kMaxRank, " axes");
      result.extents.push_back(cut.count);
    }
    return result;
  }

  /// On an array of x's extents.
  View window(const ShapeInfo& whole) const {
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
  bool has(Mask mask, int entry) const { return (masks_[mask] >> entry & 1) != 0; }

  void resolve(const AxisValues& begin, const AxisValues& end, const AxisValues& steps) {
    int named = 0;
    int ellipses = 0;
    for (int i = 0; i < begin.size(); ++i) {
      ellipses += has(kEllipsis, i) ? 1 : 0;
      named += has(kEllipsis, i) || has(kNewAxis, i) ? 0 : 1;
    }
    if (ellipses > 1) refuse("a slice has at most one ellipsis");
    if (named > x_.rank()) refuse("it has ranges for ", named, " axes, but the rank is ", x_.rank());
    int axis = 0;
    const auto takeWhole = [&](int count) {
      for (; count > 0; --count, ++axis) cuts_.push_back({axis, 0, x_.extents[axis], 1});
    };
    for (int i = 0; i < begin.size(); ++i) {
      if (has(kEllipsis, i)) {
        takeWhole(x_.rank() - named);
      } else if (has(kNewAxis, i)) {
        cuts_.push_back({kNoAxis, 0, 1, 1});
      } else {
        cuts_.push_back(has(kSingleIndex, i) ? index(axis, begin[i]) : range(axis, i, begin[i], end[i], steps[i]));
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
    const Long first = has(kFromStart, entry) ? (step > 0 ? lowest : highest) : bounded(begin);
    const Long stop = has(kToEnd, entry) ? (step > 0 ? highest : lowest) : bounded(end);
    const Long sign = step > 0 ? 1 : -1;
    return {axis, first, (stop - first) * sign > 0 ? (stop - first - sign) / step + 1 : 0, step};
  }

  const PartialShape& x_;
  ListView<Long> masks_;
  bool known_ = false;
  std::vector<Cut> cuts_;
};

/// It takes x and g, and then the lists.
class StridedSliceGradient final : public BuiltInDefinition {
 public:
  explicit StridedSliceGradient(const OpDefinition& forward)
      : BuiltInDefinition(gradientNameOf(forward), {.inputs = 2, .optionalInputs = 3, .iArguments = kMasks}) {}

  Role roleOf(int input, int /*inputCount*/, const Arguments& /*arguments*/) const override {
    return input == 0 ? Role::Prototype : input == 1 ? Role::Operand : Role::Parameter;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    const PartialShape& x = call.inputs[0];
    requireShape(call.inputs[1], Slicing(call, 2).shape(x.type), "the upstream gradient");
    outputs.emplace(x.as(x.type));
  }

  void lower(Lowering& lowering) const override {
    const PartialShape& x = lowering.call.inputs[0];
    requireFloatGradient(x.type, lowering.outputs[0]);
    if (lowering.outputs[0]->isEmpty()) return;
    const NDArray& dx = lowering.withUnitAxes(*lowering.outputs[0], x.extents);
    const NDArray& part = lowering.view(dx, Slicing(lowering.call, 2).window(dx.shape()));
    const NDArray& g = lowering.apartFromOutputs(1);
    if (part.lengthOf() < dx.lengthOf()) lowering.run(copyJob(NDArray(dx.dataType(), {}), dx));
    lowering.run(copyJob(g, part));
  }

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    backward.gradients[1] = call(BuiltIn::strided_slice, backward.withParameters({backward.g()}), backward.arguments);
  }
};

class StridedSlice final : public ViewDefinition {
 public:
  explicit StridedSlice(const OpRow& row)
      : ViewDefinition(row, {.inputs = 1, .optionalInputs = 3, .iArguments = kMasks}) {
    gradientOp_ = std::make_unique<StridedSliceGradient>(*this);
  }

  void infer(const Call& call, Shapes& outputs) const override {
    outputs.emplace(Slicing(call, 1).shape(call.inputs[0].type));
  }

  std::vector<InputView> views(const Call& call) const override {
    return {{0, Slicing(call, 1).window(call.array(0).shape())}};
  }
};

}  // namespace

Definition defineStridedSlice(const OpRow& row) { return std::make_unique<StridedSlice>(row); }

}  // namespace sd::ops
