// Ops that run a reducer, and their `_bp` ops. Axes and keepDims are as for reduce_sum.
#include "libnd4j/Types.h"
#include "loops/RowJob.h"
#include "ops/Eager.h"
#include "ops/ElementJobs.h"
#include "ops/declarable/BuiltInDefinition.h"
#include "ops/declarable/ReducedAxes.h"

namespace sd::ops {
namespace {

/// One that holds each value exactly, and has vectors if it can.
DataType reducerType(DataType type, const FunctorTraits& traits) {
  if (isFloat(type) || traits.resultType == ResultType::Float) return computeType(floatType(type));
  if (traits.resultType == ResultType::Comparison) return DataType::FLOAT32;
  if (traits.wraps || type == DataType::BOOL || sizeOf(type) == 8)
    return isSigned(type) ? DataType::INT64 : DataType::UINT64;
  return floatType(type);
}

class Reduction final : public BuiltInDefinition {
 public:
  explicit Reduction(const OpRow& row);

  void infer(const Call& call, Shapes& outputs) const override {
    DataType type = call.inputs[0].type;
    if (traits_.resultType == ResultType::Float) type = floatType(type);
    if (traits_.resultType == ResultType::Comparison) type = DataType::BOOL;
    if (traits_.givesIndex) type = call.arguments.d.empty() ? DataType::INT64 : call.arguments.d[0];
    if (traits_.givesIndex && type != DataType::INT32 && type != DataType::INT64)
      refuseWith(ND4J_STATUS_VALIDATION, "a position is int32 or int64, not ", type);
    outputs.emplace(reducedShape(call, 1, type));
  }

  void lower(Lowering& lowering) const override {
    const NDArray& x = lowering.call.array(0);
    const NDArray& z = *lowering.outputs[0];
    if (z.isEmpty()) return;
    const ReducedAxes axes = knownAxes(lowering.call, 1);
    if (traits_.givesIndex && x.isEmpty()) refuse("an empty slice has no position");
    if (traits_.givesIndex &&
        typeOfNumber(NDArray::scalar(axes.sliceLength() - 1), z.dataType(), false) != z.dataType())
      refuse(z.dataType(), " cannot hold each position in a slice of ", axes.sliceLength(), " elements");
    run(RowJob{functor_,
               reducerType(x.dataType(), traits_),
               {&x},
               axes.set(),
               &axes.kept(lowering, z),
               {correctionOf(lowering.call.arguments)}});
  }

  Flow flow() const override { return formula_ == nullptr ? Flow::Stopped : BuiltInDefinition::flow(); }
  bool gradientReadsOutputs() const override { return formula_ != nullptr; }

  void gradient(Backward& backward) const override {
    // A result that was cast to its output's type may no longer equal any element.
    const bool exact = backward.outputs[0]->dataType() == backward.inputs[0].dataType();
    const Expression z = exact ? *backward.outputs[0] : call(*this, backward.inputs, backward.arguments);
    backward.gradients[0] = gradientAt(backward.inputs, z, backward.g(), backward.arguments);
  }

  /// `inputs` are x and perhaps the axes.
  Expression gradientAt(ListView<Expression> inputs, const Expression& z, const Expression& g,
                        const Arguments& arguments) const {
    const OpDefinition& sum = builtIn(BuiltIn::reduce_sum);
    const Expression x = inputs[0].as(computeType(inputs[0].dataType()));
    const auto withAxes = [&](std::vector<Expression> leading) {
      leading.insert(leading.end(), inputs.begin() + 1, inputs.end());
      return leading;
    };
    const auto spread = [&](const Expression& part) { return call(*sum.gradientOp(), withAxes({x, part}), arguments); };
    const auto total = [&](const Expression& terms) { return spread(call(sum, withAxes({terms}), arguments)); };
    const auto reduce = [&](const Expression& terms) { return spread(call(*this, withAxes({terms}), arguments)); };
    return formula_({x, x, x, spread(z), spread(g), {numberLike(correctionOf(arguments), x)}, total, reduce});
  }

 private:
  FunctorId functor_;
  FunctorTraits traits_;
  Formula formula_;
};

class ReductionGradient final : public BuiltInDefinition {
 public:
  explicit ReductionGradient(const Reduction& forward)
      : BuiltInDefinition(gradientNameOf(forward), {.inputs = 2, .optionalInputs = 1}), forward_(forward) {}

  void infer(const Call& call, Shapes& outputs) const override { outputs.emplace(reductionGradientShape(call)); }

  void lower(Lowering& lowering) const override {
    requireFloatGradient(lowering.call.inputs[0].type, lowering.outputs[0]);
    if (!lowering.outputs[0]->isEmpty()) lowerByDecomposition(*this, lowering);
  }

  Flow flow() const override { return Flow::Decomposed; }

  Expressions decompose(ListView<Expression> inputs, const Arguments& arguments) const override {
    std::vector<Expression> forwardInputs(inputs.begin(), inputs.end());
    forwardInputs.erase(forwardInputs.begin() + 1);
    return {forward_.gradientAt(forwardInputs, call(forward_, forwardInputs, arguments), inputs[1], arguments)};
  }

 private:
  const Reduction& forward_;
};

Reduction::Reduction(const OpRow& row)
    : BuiltInDefinition(row, {.inputs = 1, .optionalInputs = 1}),
      functor_(functorNamed(row.functor)),
      traits_(traitsOf(functor_)),
      formula_(row.dx) {
  if (formula_ != nullptr) gradientOp_ = std::make_unique<ReductionGradient>(*this);
}

}  // namespace

Definition defineReduction(const OpRow& row) { return std::make_unique<Reduction>(row); }

}  // namespace sd::ops
