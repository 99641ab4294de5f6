// The ops that take indices: gather, gather_elements and scatter_add.
#include "ops/declarable/indexing/Gather.h"

#include <algorithm>

#include "libnd4j/Types.h"
#include "loops/kernels/IndexJob.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

/// The places in an array x that a call names. The axis is I argument 0, or else the input after the indices.
class Selection {
 public:
  /// Without an input `indicesInput`, the other I arguments are the indices, and a single one counts as a scalar.
  Selection(const Call& call, int indicesInput, int axisInput, bool perElement)
      : x_(call.inputs[0]), perElement_(perElement) {
    if (call.size() <= indicesInput) {
      const ListView<Long> listed = call.arguments.i.subspan(std::min<size_t>(call.arguments.i.size(), 1));
      if (listed.empty()) refuse("it takes indices, as input 1 or as the I arguments after the axis");
      listed_ = listed.size() == 1 ? NDArray::scalar(listed[0]) : NDArray::create<Long>({std::ssize(listed)}, listed);
    }
    const PartialShape& indices =
        indices_.emplace(listed_.has_value() ? PartialShape(*listed_) : call.inputs[indicesInput]);
    if (!isInteger(indices.type) || indices.shapeless)
      refuse("the indices must be an array of integers, not ", indices);
    const std::optional<Long> axis = oneAxis(call, axisInput, {integerOr(call.arguments, 0, 0)});
    if (axis.has_value() && x_.ranked) axis_ = normalizeAxis(*axis, x_.rank());
  }

  /// Of what is gathered.
  PartialShape shape() const {
    const PartialShape& indices = *indices_;
    if (axis_ == kUnknown || !indices.ranked) return PartialShape::unranked(x_.type);
    if (perElement_) {
      bool fits = indices.rank() == x_.rank();
      for (int axis = 0; fits && axis < x_.rank(); ++axis)
        fits = axis == axis_ || x_.extents[axis] == kUnknown || indices.extents[axis] <= x_.extents[axis];
      if (!fits) refuse("the indices must have the array's rank, and along its other axes no larger extents");
      return {x_.type, indices.extents};
    }
    if (x_.rank() - 1 + indices.rank() > kMaxRank) refuse("the result would have more than ", kMaxRank, " axes");
    std::vector<Long> extents(x_.extents.begin(), x_.extents.end());
    extents.insert(extents.erase(extents.begin() + axis_), indices.extents.begin(), indices.extents.end());
    return {x_.type, extents};
  }

  /// On a table of x's extents, and a list of those of `shape`.
  IndexJob job(Lowering& lowering, const NDArray& table, const NDArray& list) const {
    if (axis_ == kUnknown) refuse("the data of the axis is a null pointer");
    const NDArray& indices = *indices_->array;
    if (refusesNegativeIndices(lowering.call.arguments) && isSigned(indices.dataType()) && !indices.isEmpty()) {
      const Long lowest = indices.min().e<Long>(0);
      if (lowest < 0) refuse("index ", lowest, " is negative, which TensorFlow's gather does not allow");
    }
    View reached{0, lowering.withUnitAxes(table, x_.extents).shape()};
    for (int axis = 0; perElement_ && axis < x_.rank(); ++axis) {
      if (axis != axis_) reached = narrowed(reached, axis, 0, indices_->extents[axis]);
    }
    return {lowering.view(table, reached), axis_, indices, lowering.withUnitAxes(list, shape().extents), perElement_};
  }

 private:
  const PartialShape& x_;
  bool perElement_;
  std::optional<NDArray> listed_;
  std::optional<PartialShape> indices_;
  int axis_ = kUnknown;
};

/// It takes x, g and then a gather's other inputs, and adds g up in zeros of x's shape. It has no name in the registry.
class GatherGradient final : public BuiltInDefinition {
 public:
  GatherGradient(const OpRow& row, bool perElement)
      : BuiltInDefinition(row, {.inputs = 2, .optionalInputs = 2, .iArguments = -2}), perElement_(perElement) {}

  Role roleOf(int input, int /*inputCount*/, const Arguments& /*arguments*/) const override {
    return std::array{Role::Prototype, Role::Operand, Role::Condition, Role::Parameter}.at(input);
  }

  void infer(const Call& call, Shapes& outputs) const override {
    requireShape(call.inputs[1], Selection(call, 2, 3, perElement_).shape(), "the upstream gradient");
    outputs.emplace(call.inputs[0].as(call.inputs[0].type));
  }

  void lower(Lowering& lowering) const override {
    const NDArray& dx = *lowering.outputs[0];
    const Selection selection(lowering.call, 2, 3, perElement_);
    const IndexJob job = selection.job(lowering, dx, lowering.call.array(1));
    const NDArray zero(dx.dataType(), {});
    if (job.table.lengthOf() < dx.lengthOf()) copyArray(zero, dx);
    scatterAdd(job, zero);
  }

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    std::vector<Expression> inputs(backward.inputs.begin() + 1, backward.inputs.end());
    inputs[0] = backward.g();
    backward.gradients[1] = call(perElement_ ? BuiltIn::gather_elements : BuiltIn::gather, inputs, backward.arguments);
  }

 private:
  bool perElement_;
};

class Gather final : public BuiltInDefinition {
 public:
  Gather(const OpRow& row, bool perElement)
      : BuiltInDefinition(row, {.inputs = perElement ? 2 : 1, .optionalInputs = perElement ? 1 : 2, .iArguments = -2}),
        perElement_(perElement) {}

  Role roleOf(int input, int /*inputCount*/, const Arguments& /*arguments*/) const override {
    return input == 0 ? Role::Operand : input == 1 ? Role::Condition : Role::Parameter;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    outputs.emplace(Selection(call, 1, 2, perElement_).shape());
  }

  void lower(Lowering& lowering) const override {
    gather(Selection(lowering.call, 1, 2, perElement_).job(lowering, lowering.call.array(0), *lowering.outputs[0]));
  }

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    std::vector<Expression> inputs = backward.inputs;
    inputs.insert(inputs.begin() + 1, backward.g());
    backward.gradients[0] =
        call(perElement_ ? BuiltIn::gather_elements_bp : BuiltIn::gather_bp, inputs, backward.arguments);
  }

 private:
  bool perElement_;
};

/// x, plus the updates at the places from which `gather` would take them.
class ScatterAdd final : public BuiltInDefinition {
 public:
  explicit ScatterAdd(const OpRow& row) : BuiltInDefinition(row, {.inputs = 3, .inplace = true, .iArguments = -2}) {}

  Role roleOf(int input, int /*inputCount*/, const Arguments& /*arguments*/) const override {
    return input == 1 ? Role::Condition : Role::Operand;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    requireShape(call.inputs[2], Selection(call, 1, 3, false).shape(), "the updates");
    outputs.emplace(call.inputs[0].as(promote(call.inputs[0].type, call.inputs[2].type)));
  }

  void lower(Lowering& lowering) const override {
    const Call& call = lowering.call;
    scatterAdd(Selection(call, 1, 3, false).job(lowering, *lowering.outputs[0], call.array(2)), call.array(0));
  }

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    backward.gradients[0] = backward.g();
    if (backward.wanted[2])
      backward.gradients[2] = backward.g().gather(backward.inputs[1], integerOr(backward.arguments, 0, 0));
  }
};

}  // namespace

Definition defineGather(const OpRow& row) { return std::make_unique<Gather>(row, false); }
Definition defineGatherElements(const OpRow& row) { return std::make_unique<Gather>(row, true); }
Definition defineGatherGradient(const OpRow& row) { return std::make_unique<GatherGradient>(row, false); }
Definition defineGatherElementsGradient(const OpRow& row) { return std::make_unique<GatherGradient>(row, true); }
Definition defineScatterAdd(const OpRow& row) { return std::make_unique<ScatterAdd>(row); }

}  // namespace sd::ops
