// What the definitions of sd/OpTable.inc share.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "libnd4j/Refuse.h"
#include "ops/declarable/Formulas.h"

namespace sd::ops {

/// A row of the table. Each kind reads the fields that mean something to it.
struct OpRow {
  const char* name;
  /// As its family lists it.
  const char* functor = nullptr;
  /// For a reducer whose plain form would leave the range of float64: the one that takes float64 instead.
  const char* float64Functor = functor;
  std::vector<std::string> synonyms = {};
  std::vector<std::string> tensorFlow = {};
  std::vector<std::string> onnx = {};
  FileForm legacy = {};
  /// The values for T arguments that a call leaves out.
  Attributes attributes = {};
  /// Whether it refuses to write to integers.
  bool floatOutput = false;
  bool listed = true;
  /// Whether y is a target for x, and so must not stretch it.
  bool isLoss = false;
  /// Whether a loss refuses targets outside 0 to 1.
  bool takesProbabilities = false;
  /// For dx and for dy, whether its terms are g itself.
  std::array<bool, 2> passesGradient = {};
  /// They give the gradient where the functor has none, and otherwise the gradient of the `_bp`.
  Formula dx = nullptr;
  Formula dy = nullptr;
};

/// Counts, as in OpDescriptor.
struct Signature {
  int inputs;
  int optionalInputs = 0;
  int outputs = 1;
  bool inplace = false;
  int tArguments = 0;
  int iArguments = 0;
};

class BuiltInDefinition : public OpDefinition {
 public:
  const OpDescriptor& descriptor() const final { return descriptor_; }
  const OpDefinition* gradientOp() const final { return gradientOp_.get(); }
  FileForm fileForm() const final { return fileForm_; }

 protected:
  BuiltInDefinition(std::string_view name, const Signature& counts)
      : descriptor_(name, counts.inputs, counts.outputs, counts.inplace, counts.tArguments, counts.iArguments) {
    descriptor_.setOptionalInputs(counts.optionalInputs);
  }

  BuiltInDefinition(const OpRow& row, const Signature& counts) : BuiltInDefinition(row.name, counts) {
    descriptor_.setTensorFlowNames(row.tensorFlow)->setOnnxNames(row.onnx);
    if (row.floatOutput) descriptor_.setAllowedOutputTypes({ALL_FLOATS});
    fileForm_ = row.legacy;
    fileForm_.defaultScalar = row.attributes[0];
  }

  static std::string gradientNameOf(const OpDefinition& forward) { return forward.name() + "_bp"; }

  /// Adds a `_bp` that takes this op's inputs and then g, and runs what `gradient` emits. That must not read the
  /// outputs.
  void deriveGradientOp(int outputs = 1);

  OpDescriptor descriptor_;
  std::unique_ptr<const OpDefinition> gradientOp_;

 private:
  FileForm fileForm_;
};

/// An op whose outputs are windows on one input. Only a call into given arrays copies them.
class ViewDefinition : public BuiltInDefinition {
 public:
  void lower(Lowering& lowering) const override;
  Flow flow() const override { return Flow::Gradient; }
  bool gradientReadsOperands() const final { return false; }

 protected:
  using BuiltInDefinition::BuiltInDefinition;
};

/// The gradient of a view or a copy that keeps the elements in C order.
inline Expression reshapedLike(const Expression& g, const Expression& x) {
  return call(BuiltIn::reshape, {g, call(BuiltIn::shape_of, {x})});
}

/// For extents in an input whose elements are not known.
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

/// The result type of an op that adds or multiplies integers up: D argument 0 if the call has it, and else `usual`.
inline DataType accumulatedType(const Call& call, DataType usual) {
  if (call.arguments.d.empty() || isFloat(call.inputs[0].type)) return usual;
  const DataType type = call.arguments.d[0];
  if (!isInteger(type)) refuseWith(ND4J_STATUS_VALIDATION, "the result for integers is an integer, not ", type);
  return type;
}

/// I argument `index`, if the call has it.
inline Long integerOr(const Arguments& arguments, size_t index, Long otherwise) {
  return index < arguments.i.size() ? arguments.i[index] : otherwise;
}

/// The axis in input `input`, if its elements are known, or `otherwise` if the call has no such input.
inline std::optional<Long> oneAxis(const Call& call, int input, ListView<Long> otherwise) {
  const std::optional<AxisValues> axes = call.integers(input, otherwise, "the axis");
  if (!axes.has_value()) return std::nullopt;
  if (axes->size() != 1) refuse("it takes one axis, not ", axes->size());
  return (*axes)[0];
}

using Definition = std::unique_ptr<const OpDefinition>;

// Each kind has a function that makes a definition from a row.
#define SD_OP(NAME, KIND, ...) Definition define##KIND(const OpRow& row);
#include "sd/OpTable.inc"

}  // namespace sd::ops
