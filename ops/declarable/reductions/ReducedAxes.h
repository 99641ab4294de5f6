// How reductions read their axes, and the shapes that follow.
#pragma once

#include <optional>

#include "ops/declarable/BuiltInDefinition.h"

namespace sd::ops {

/// The axes of an array that a reduction removes.
class ReducedAxes {
 public:
  /// No axes means all.
  ReducedAxes(const PartialShape& input, ListView<Long> axes)
      : input_(input), all_(axisSetOf(axes, input.ranked ? input.rank() : kMaxRank)) {}

  /// The reduced axes of a call's input 0: from input `axesInput` if the call has it, and else `listed`. Empty while
  /// they are unknown.
  static std::optional<ReducedAxes> of(const Call& call, int axesInput, ListView<Long> listed) {
    const std::optional<AxisValues> axes = call.integers(axesInput, listed, "the axes");
    return axes.has_value() ? std::optional(ReducedAxes(call.inputs[0], *axes)) : std::nullopt;
  }

  AxisSet set() const { return all_; }

  /// Reduced axes become 1 if `keepDims`, and vanish otherwise.
  PartialShape result(DataType type, bool keepDims) const {
    if (!input_.ranked && (keepDims || !all_.all())) return PartialShape::unranked(type);
    PartialShape shape(type, {});
    for (int axis = 0; axis < input_.rank(); ++axis) {
      if (keepDims || !all_[axis]) shape.extents.push_back(all_[axis] ? 1 : input_.extents[axis]);
    }
    return shape;
  }

  /// How many elements of a complete input go into each one of the result.
  Long sliceLength() const {
    Long length = input_.shapeless ? 0 : 1;
    for (int axis = 0; axis < input_.rank(); ++axis) length *= all_[axis] ? input_.extents[axis] : 1;
    return length;
  }

  /// A result or its gradient, with the input's rank.
  Tensor kept(const Tensor& reduced) const { return reduced.reshaped(result(reduced.dataType(), true).extents); }

 private:
  const PartialShape& input_;
  AxisSet all_;
};

/// For `lower`.
inline ReducedAxes knownAxes(const Call& call, int axesInput, ListView<Long> listed) {
  return {call.inputs[0], call.knownIntegers(axesInput, listed, "the axes")};
}

inline ReducedAxes knownAxes(const Call& call, int axesInput) {
  return knownAxes(call, axesInput, call.as<schema::Reduction>().axes);
}

/// What a variance takes from its count.
inline double correctionOf(const Parameters& parameters) {
  return parameters.as<schema::Reduction>().corrected ? 1 : 0;
}

inline PartialShape reducedShape(const Call& call, int axesInput, DataType type) {
  const auto& p = call.as<schema::Reduction>();
  const std::optional<ReducedAxes> axes = ReducedAxes::of(call, axesInput, p.axes);
  if (axes.has_value()) return axes->result(type, p.keepDims);
  return withListedAxes(call.inputs[0].as(type), call.inputs[axesInput], p.keepDims ? 0 : -1);
}

/// For a reduction's `_bp`, which takes x, g and perhaps the axes.
inline PartialShape reductionGradientShape(const Call& call) {
  requireShape(call.inputs[1], reducedShape(call, 2, call.inputs[1].type), "the upstream gradient");
  return call.inputs[0].as(call.inputs[0].type);
}

}  // namespace sd::ops
