// What the definitions of the op table's rows share.
#pragma once

#include <memory>

#include "ops/BuiltIns.h"
#include "ops/ElementJobs.h"
#include "ops/declarable/Derivatives.h"

namespace sd::ops {

/// A composite op's formula, and how a row writes one. The body sees the first input `x`, all `inputs`, and the op's
/// parameters `p`.
using CompositeFormula = Expressions (*)(ListView<Expression> inputs, const Parameters& parameters);
#define SD_COMPOSITE(...)                                                        \
  [](ListView<Expression> inputs, const Parameters& parameters) -> Expressions { \
    [[maybe_unused]] const Expression& x = inputs[0];                            \
    [[maybe_unused]] const auto& p = parameters.as<RowSchema>();                 \
    return {[&]() -> Expression { __VA_ARGS__ }()};                              \
  }

/// A row of the table. Each kind reads the fields that mean something to it.
struct OpRow {
  const char* name;
  const Schema& schema;

  // For an op that runs a functor

  /// As its shard lists it.
  const char* functor = nullptr;
  /// For a reducer whose plain form would leave the range of float64: the one that takes float64 instead.
  const char* float64Functor = functor;
  /// Whether it refuses to write to integers.
  bool floatOutput = false;
  /// Whether it has a name in the registry. Files can hold the others too.
  bool listed = true;
  /// Whether y is a target for x, and so must not broadcast it to a larger shape.
  bool isLoss = false;
  /// Whether a loss refuses targets outside 0 to 1.
  bool takesProbabilities = false;
  /// For dx and for dy, whether its terms are g itself.
  std::array<bool, 2> passesGradient = {};
  /// These give the gradient where the functor has none, and otherwise the gradient of the `_bp`.
  Derivative dx = nullptr;
  Derivative dy = nullptr;

  // For a composite

  int inputs = 1;
  CompositeFormula formula = nullptr;
  /// As in OpDefinition.
  bool countsElements = false;
};

/// Counts of arrays, as in OpDescriptor.
struct Signature {
  int inputs;
  int optionalInputs = 0;
  int outputs = 1;
  bool inplace = false;
};

class BuiltInDefinition : public OpDefinition {
 public:
  const OpDescriptor& descriptor() const final { return descriptor_; }
  const Schema& schema() const final { return schema_; }
  const OpDefinition* gradientOp() const final { return gradientOp_.get(); }

 protected:
  BuiltInDefinition(std::string_view name, const Schema& parameters, const Signature& counts)
      : descriptor_(name, counts.inputs, counts.outputs, counts.inplace, 0, 0), schema_(parameters) {
    descriptor_.setOptionalInputs(counts.optionalInputs);
  }

  BuiltInDefinition(const OpRow& row, const Signature& counts) : BuiltInDefinition(row.name, row.schema, counts) {
    if (row.floatOutput) descriptor_.setAllowedOutputTypes({ALL_FLOATS});
  }

  /// For the `_bp` of an op, which takes the same parameters.
  BuiltInDefinition(const OpDefinition& forward, const Signature& counts)
      : BuiltInDefinition(forward.name() + "_bp", forward.schema(), counts) {}

  /// Adds a `_bp` that takes this op's inputs and then g, and runs what `gradient` emits, or for a composite the
  /// gradients of its formula's ops. `gradient` must not read the outputs.
  void deriveGradientOp(int outputs = 1);

  OpDescriptor descriptor_;
  std::unique_ptr<const OpDefinition> gradientOp_;

 private:
  const Schema& schema_;
};

/// An op that is nothing but its formula. Its shapes, its gradient and its kernels on any device follow from that.
class CompositeDefinition : public BuiltInDefinition {
 public:
  bool isComposite() const final { return true; }
  Flow flow() const override { return Flow::Formula; }
  Role roleOf(int /*input*/, int /*inputCount*/, const Parameters& /*parameters*/) const override {
    return Role::Operand;
  }

 protected:
  using BuiltInDefinition::BuiltInDefinition;
};

/// An op whose outputs are views of one input. Only a call into given arrays copies them.
class ViewDefinition : public BuiltInDefinition {
 public:
  int viewedInput(const Call& /*call*/) const override { return 0; }
  void lower(const BoundCall& call) const override;
  Flow flow() const override { return Flow::Gradient; }
  bool gradientReadsOperands() const final { return false; }

 protected:
  using BuiltInDefinition::BuiltInDefinition;
};

/// The gradient of a view or a copy that keeps the elements in C order.
inline Expression reshapedLike(const Expression& g, const Expression& x) {
  return call(BuiltIn::reshape, {g, x.shapeOf()});
}

/// For a shape in an input whose elements are not known.
inline PartialShape ofListedRank(DataType type, const PartialShape& list) {
  if (!list.isComplete()) return PartialShape::unranked(type);
  return {type, std::vector(list.length(), kUnknown)};
}

/// For axes in an input whose elements are not known, each of which changes the rank by `change`. None stand for all.
inline PartialShape withListedAxes(const PartialShape& x, const PartialShape& axes, int change) {
  const Long rank = x.rank() + change * axes.length();
  const bool follows = x.ranked && (change == 0 || axes.length() > 0) && rank >= 0 && rank <= kMaxRank;
  return follows ? PartialShape(x.type, std::vector(rank, kUnknown)) : PartialShape::unranked(x.type);
}

/// The result type of an op that adds or multiplies integers up: the one asked for, if any, and else `usual`.
inline DataType accumulatedType(const Call& call, DataType asked, DataType usual) {
  if (asked == DataType::INHERIT || isFloat(call.inputs[0].type)) return usual;
  if (!isInteger(asked)) refuseWith(ND4J_STATUS_VALIDATION, "the result for integers is an integer, not ", asked);
  return asked;
}

/// The type that a parameter asks for, if any.
inline DataType typeOr(DataType asked, DataType usual) {
  return asked == DataType::INHERIT ? usual : dataTypeFromNumber(static_cast<Long>(asked));
}

/// The axis in input `input`, if its elements are known, or `otherwise` if the call has no such input.
inline std::optional<Long> oneAxis(const Call& call, int input, Long otherwise) {
  const std::optional<AxisValues> axes = call.integers(input, {otherwise}, "the axis");
  if (!axes.has_value()) return std::nullopt;
  if (axes->size() != 1) refuse("it takes one axis, not ", axes->size());
  return (*axes)[0];
}

/// Refuses an output type that cannot hold each index into a slice of that length.
void requireIndexType(DataType type, Long length);

using Definition = std::unique_ptr<const OpDefinition>;

/// A composite whose formula is too long for its row, or has other counts of arrays.
Definition compositeOf(const OpRow& row, const Signature& counts, CompositeFormula formula);

// Each kind has a function that makes a definition from a row.
#define SD_OP(NAME, KIND, ...) Definition define##KIND(const OpRow& row);
#include "sd/OpTable.inc"
Definition defineComposite(const OpRow& row);

}  // namespace sd::ops
