// Ops that take an array apart along an axis: split, split_v and unstack. And stack, which undoes the last.
#include <algorithm>
#include <numeric>

#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {
namespace {

/// As many as the C API takes.
constexpr Long kMostParts = 1024;

void requirePartCount(Long count) { requireWithin(count, 1, kMostParts, "the number of parts"); }

/// The parts' extents along the axis. Any may be kUnknown, and so may the axis.
struct Cuts {
  Long axis;
  std::vector<Long> sizes;
};

class Parts : public ViewDefinition {
 public:
  void infer(const Call& call, Shapes& outputs) const final {
    const PartialShape& x = call.inputs[0];
    const Cuts cuts = cutsOf(call);
    for (const Long size : cuts.sizes) {
      PartialShape& part = outputs.emplace(x.ranked ? PartialShape(x.type, {}) : PartialShape::unranked(x.type));
      for (int axis = 0; axis < x.rank(); ++axis) {
        if (axis != cuts.axis || !dropsAxis_)
          part.extents.push_back(cuts.axis == kUnknown ? kUnknown : axis == cuts.axis ? size : x.extents[axis]);
      }
    }
  }

  std::vector<View> views(const Call& call, const ShapeInfo& base) const final {
    Shapes shapes;
    infer(call, shapes);
    const Cuts cuts = cutsOf(call);
    std::vector<View> parts;
    for (Long first = 0; const Long size : cuts.sizes) {
      const View part = sliced(base, cuts.axis, std::exchange(first, first + size), size);
      parts.push_back({part.offset, reshaped(part.shape, shapes[parts.size()].extents)->shape});
    }
    return parts;
  }

 protected:
  Parts(const OpRow& row, const Signature& counts, bool dropsAxis)
      : ViewDefinition(row, counts), dropsAxis_(dropsAxis) {}

  virtual Cuts cutsOf(const Call& call) const = 0;

  /// The axis in input `input`, if the call has that.
  static Long axisOf(const Call& call, int input, Long otherwise) {
    const std::optional<Long> axis = oneAxis(call, input, otherwise);
    return axis.has_value() && call.inputs[0].ranked ? normalizeAxis(*axis, call.inputs[0].rank()) : kUnknown;
  }

  static Long extentAt(const Call& call, Long axis) {
    return axis == kUnknown ? kUnknown : call.inputs[0].extents[static_cast<int>(axis)];
  }

  static std::vector<Expression> upstreamOf(const Backward& backward) {
    std::vector<Expression> parts;
    for (const std::optional<Expression>& part : backward.upstream) parts.push_back(*part);
    return parts;
  }

  static Expression joined(const Backward& backward, size_t axisInput, Long axis) {
    std::vector<Expression> inputs = upstreamOf(backward);
    const bool fed = backward.inputs.size() > axisInput;
    if (fed) inputs.push_back(backward.inputs[axisInput]);
    return call(BuiltIn::concat, inputs, schema::Concat{axis, fed});
  }

 private:
  bool dropsAxis_;
};

/// Equal parts. The axis may be input 1.
class Split final : public Parts {
 public:
  explicit Split(const OpRow& row) : Parts(row, {.inputs = 1, .optionalInputs = 1, .outputs = -1}, false) {}

  void gradient(Backward& backward) const override {
    backward.gradients[0] = joined(backward, 1, backward.parameters.as<schema::Split>().axis);
  }

 private:
  Cuts cutsOf(const Call& call) const override {
    const Long count = call.as<schema::Split>().count;
    requirePartCount(count);
    const Long axis = axisOf(call, 1, call.as<schema::Split>().axis);
    const Long extent = extentAt(call, axis);
    if (extent != kUnknown && extent % count != 0)
      refuse("an extent of ", extent, " does not divide into ", count, " equal parts");
    return {axis, std::vector(count, extent == kUnknown ? kUnknown : extent / count)};
  }
};

/// Input 1 has the sizes, of which one may be -1. The axis may be input 2.
class SplitBySizes final : public Parts {
 public:
  explicit SplitBySizes(const OpRow& row) : Parts(row, {.inputs = 2, .optionalInputs = 1, .outputs = -1}, false) {}

  Role roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return input == 0 ? Role::Operand : Role::Parameter;
  }

  void gradient(Backward& backward) const override {
    backward.gradients[0] = joined(backward, 2, backward.parameters.as<schema::Axis>().axis);
  }

 private:
  Cuts cutsOf(const Call& call) const override {
    const PartialShape& list = call.inputs[1];
    if (!list.isComplete() || !isInteger(list.type))
      refuse("the sizes must be integers, and their number must be known");
    requirePartCount(list.length());
    const Long axis = axisOf(call, 2, call.as<schema::Axis>().axis);
    if (list.elements() == nullptr) return {axis, std::vector(list.length(), kUnknown)};
    std::vector<Long> sizes = list.array->toVector<Long>();
    const auto open = std::find(sizes.begin(), sizes.end(), -1);
    const Long extent = extentAt(call, axis);
    const auto rest = extent - std::accumulate(sizes.begin(), sizes.end(), __int128_t{open == sizes.end() ? 0 : 1});
    const bool fits = extent == kUnknown || (open == sizes.end() ? rest == 0 : rest >= 0);
    if (!fits ||
        std::count_if(sizes.begin(), sizes.end(), [](Long size) { return size < 0; }) > (open == sizes.end() ? 0 : 1))
      refuse("the sizes ", ListView<Long>(sizes), " do not add up to the extent along axis ", axis);
    if (open != sizes.end() && extent != kUnknown) *open = static_cast<Long>(rest);
    return {axis, sizes};
  }
};

class Unstack final : public Parts {
 public:
  explicit Unstack(const OpRow& row) : Parts(row, {.inputs = 1, .outputs = -1}, true) {}

  void gradient(Backward& backward) const override {
    backward.gradients[0] =
        call(BuiltIn::stack, upstreamOf(backward), schema::Axis{backward.parameters.as<schema::Unstack>().axis});
  }

 private:
  Cuts cutsOf(const Call& call) const override {
    const auto& p = call.as<schema::Unstack>();
    const Long axis = axisOf(call, 1, p.axis);
    const Long extent = extentAt(call, axis);
    const Long count = p.count == kUnknown ? extent : p.count;
    if (count == kUnknown) refuse("the extent along the axis must be known, or given as the count");
    if (extent != kUnknown && count != extent) refuse("axis ", axis, " has extent ", extent, ", not ", count);
    requirePartCount(count);
    return {axis, std::vector<Long>(count, 1)};
  }
};

class Stack final : public BuiltInDefinition {
 public:
  explicit Stack(const OpRow& row) : BuiltInDefinition(row, {.inputs = -1}) {}

  void infer(const Call& call, Shapes& outputs) const override {
    PartialShape each = PartialShape::unranked(call.inputs[0].type);
    for (const PartialShape& part : call.inputs) {
      const DataType type = promote(each.type, part.type);
      if (!each.ranked) each = part.as(type);
      each.type = type;
      bool fits = !part.shapeless && (!part.ranked || part.rank() == each.rank());
      for (int axis = 0; fits && axis < part.rank(); ++axis) {
        if (each.extents[axis] == kUnknown) each.extents[axis] = part.extents[axis];
        fits = part.extents[axis] == kUnknown || part.extents[axis] == each.extents[axis];
      }
      if (!fits) refuse(part, " does not have the shape of the arrays before it");
    }
    if (each.rank() == kMaxRank) refuse("the result would have more than ", kMaxRank, " axes");
    std::vector<Long> extents(each.extents.begin(), each.extents.end());
    if (each.ranked)
      extents.insert(extents.begin() + normalizeAxis(call.as<schema::Axis>().axis, each.rank() + 1), call.size());
    outputs.emplace(each.ranked ? PartialShape(each.type, extents) : each);
  }

  void lower(const BoundCall& call) const override {
    const Tensor& z = call.output();
    requireDistinctElements({&z});
    const DataType type = promoteAll(call.inputs);
    const std::vector<Tensor> sources = call.inputsApart(call.size());
    for (int i = 0; i < call.size(); ++i)
      call.lowering.copy(sources[i], z.sliced(call.as<schema::Axis>().axis, i, 1).reshaped(sources[i].extents()), type);
  }

  Flow flow() const override { return Flow::Gradient; }
  bool gradientReadsOperands() const override { return false; }

  void gradient(Backward& backward) const override {
    const Long axis = backward.parameters.as<schema::Axis>().axis;
    for (Long i = 0; i < std::ssize(backward.inputs); ++i) {
      if (backward.wanted[i]) backward.gradients[i] = call(BuiltIn::gather, {backward.g()}, schema::Gather{axis, {i}});
    }
  }
};

}  // namespace

Definition defineSplit(const OpRow& row) { return std::make_unique<Split>(row); }
Definition defineSplitBySizes(const OpRow& row) { return std::make_unique<SplitBySizes>(row); }
Definition defineUnstack(const OpRow& row) { return std::make_unique<Unstack>(row); }
Definition defineStack(const OpRow& row) { return std::make_unique<Stack>(row); }

}  // namespace sd::ops
