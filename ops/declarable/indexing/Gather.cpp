// The ops that take indices: gather, gather_elements and scatter_add.

#include <algorithm>

#include "libnd4j/Types.h"
#include "loops/kernels/Indexing.h"
#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

/// The places in an array x that a call names. The axis may be the input after the indices.
class Selection {
 public:
  Selection(const Call& call, int indicesInput, int axisInput, bool perElement)
      : x_(call.inputs[0]), indicesInput_(indicesInput), perElement_(perElement) {
    if (call.size() <= indicesInput) {
      const ListView<Long> listed = call.as<schema::Gather>().listedIndices;
      if (listed.empty()) refuse("it takes indices, as input 1 or listed after the axis");
      listed_ = listed.size() == 1 ? NDArray::scalar(listed[0]) : NDArray::create<Long>({std::ssize(listed)}, listed);
    }
    const PartialShape& indices =
        indices_.emplace(listed_.has_value() ? PartialShape(*listed_) : call.inputs[indicesInput]);
    if (!isInteger(indices.type) || indices.shapeless)
      refuse("the indices must be an array of integers, not ", indices);
    const std::optional<Long> axis = oneAxis(call, axisInput, call.as<schema::Gather>().axis);
    if (axis.has_value() && x_.ranked) axis_ = normalizeAxis(*axis, x_.rank());
  }

  /// The shape of what is gathered.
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

  /// The job on a table of x's shape, and a list of that of `shape`.
  IndexJob job(const BoundCall& call, Tensor table, const Tensor& list) const {
    if (axis_ == kUnknown) refuse("the data of the axis is a null pointer");
    for (int axis = 0; perElement_ && axis < x_.rank(); ++axis) {
      if (axis != axis_) table = table.sliced(axis, 0, indices_->extents[axis]);
    }
    return {table,
            axis_,
            listed_.has_value() ? call.lowering.constant(*listed_) : call.input(indicesInput_),
            list.reshaped(shape().extents),
            perElement_,
            call.as<schema::Gather>().refusesNegative};
  }

 private:
  const PartialShape& x_;
  int indicesInput_;
  bool perElement_;
  std::optional<NDArray> listed_;
  std::optional<PartialShape> indices_;
  int axis_ = kUnknown;
};

/// The op takes x, g and then a gather's other inputs, and adds g up in zeros of x's shape. It has no name in the
/// registry.
class GatherGradient final : public BuiltInDefinition {
 public:
  GatherGradient(const OpRow& row, bool perElement)
      : BuiltInDefinition(row, {.inputs = 2, .optionalInputs = 2}), perElement_(perElement) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return std::array{Role::Prototype, Role::Operand, Role::Condition, Role::Parameter}.at(input);
  }

  void infer(const Call& call, Shapes& outputs) const override {
    requireShape(call.inputs[1], Selection(call, 2, 3, perElement_).shape(), "the upstream gradient");
    outputs.emplace(call.inputs[0].as(call.inputs[0].type));
  }

  void lower(const BoundCall& call) const override {
    const Tensor& dx = call.output();
    lowerScatterAdd(call.lowering, Selection(call, 2, 3, perElement_).job(call, dx, call.input(1)),
                    call.lowering.constant(NDArray(dx.dataType(), {})), dx);
  }

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    std::vector<Expression> inputs(backward.inputs.begin() + 1, backward.inputs.end());
    inputs[0] = backward.g();
    backward.gradients[1] = call(perElement_ ? BuiltIn::gather_elements : BuiltIn::gather, inputs, backward.parameters);
  }

 private:
  bool perElement_;
};

class Gather final : public BuiltInDefinition {
 public:
  Gather(const OpRow& row, bool perElement)
      : BuiltInDefinition(row, {.inputs = perElement ? 2 : 1, .optionalInputs = perElement ? 1 : 2}),
        perElement_(perElement) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 0 ? Role::Operand : input == 1 ? Role::Condition : Role::Parameter;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    outputs.emplace(Selection(call, 1, 2, perElement_).shape());
  }

  void lower(const BoundCall& call) const override {
    lowerGather(call.lowering, Selection(call, 1, 2, perElement_).job(call, call.input(0), call.output()));
  }

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    std::vector<Expression> inputs = backward.inputs;
    inputs.insert(inputs.begin() + 1, backward.g());
    backward.gradients[0] =
        call(perElement_ ? BuiltIn::gather_elements_bp : BuiltIn::gather_bp, inputs, backward.parameters);
  }

 private:
  bool perElement_;
};

/// x, plus the updates at the places from which `gather` would take them.
class ScatterAdd final : public BuiltInDefinition {
 public:
  explicit ScatterAdd(const OpRow& row) : BuiltInDefinition(row, {.inputs = 3, .inplace = true}) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 1 ? Role::Condition : Role::Operand;
  }

  void infer(const Call& call, Shapes& outputs) const override {
    requireShape(call.inputs[2], Selection(call, 1, 3, false).shape(), "the updates");
    outputs.emplace(call.inputs[0].as(promote(call.inputs[0].type, call.inputs[2].type)));
  }

  void lower(const BoundCall& call) const override {
    lowerScatterAdd(call.lowering, Selection(call, 1, 3, false).job(call, call.output(), call.input(2)), call.input(0),
                    call.output());
  }

  Flow flow() const override { return Flow::Gradient; }

  void gradient(Backward& backward) const override {
    backward.gradients[0] = backward.g();
    if (backward.wanted[2])
      backward.gradients[2] = backward.g().gather(backward.inputs[1], backward.parameters.as<schema::Gather>().axis);
  }
};

}  // namespace

Definition defineGather(const OpRow& row) { return std::make_unique<Gather>(row, false); }
Definition defineGatherElements(const OpRow& row) { return std::make_unique<Gather>(row, true); }
Definition defineGatherGradient(const OpRow& row) { return std::make_unique<GatherGradient>(row, false); }
Definition defineGatherElementsGradient(const OpRow& row) { return std::make_unique<GatherGradient>(row, true); }
Definition defineScatterAdd(const OpRow& row) { return std::make_unique<ScatterAdd>(row); }

}  // namespace sd::ops
