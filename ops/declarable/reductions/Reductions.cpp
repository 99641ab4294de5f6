// Ops that run a reducer, and their `_bp` ops. Axes and keepDims are as for reduce_sum.
#include "libnd4j/Types.h"
#include "loops/kernels/RowJob.h"
#include "ops/Eager.h"
#include "ops/ElementJobs.h"
#include "ops/declarable/BuiltInDefinition.h"
#include "ops/declarable/reductions/ReducedAxes.h"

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

/// Formulas over the slices of a reduction's input. Its inputs are x and perhaps the axes.
class Slices {
 public:
  Slices(ListView<Expression> inputs, const Arguments& arguments)
      : x(inputs[0].as(computeType(inputs[0].dataType()))), axes_(inputs.subspan(1)), arguments_(arguments) {}

  const Expression x;

  Expression alongAxes(BuiltIn op, const Expression& terms) const { return withAxes(builtIn(op), {terms}); }
  /// Gives each element of x its slice's value.
  Expression spread(const Expression& reduced) const {
    return withAxes(*builtIn(BuiltIn::reduce_sum).gradientOp(), {x, reduced});
  }
  Expression total(const Expression& terms) const { return spread(alongAxes(BuiltIn::reduce_sum, terms)); }

 private:
  Expression withAxes(const OpDefinition& op, std::vector<Expression> inputs) const {
    inputs.insert(inputs.end(), axes_.begin(), axes_.end());
    return call(op, inputs, arguments_);
  }

  ListView<Expression> axes_;
  const Arguments& arguments_;
};

class Reduction final : public BuiltInDefinition {
 public:
  explicit Reduction(const OpRow& row);

  void infer(const Call& call, Shapes& outputs) const override {
    DataType type = call.inputs[0].type;
    if (traits_.wraps) type = accumulatedType(call, type);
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
    const DataType type = reducerType(x.dataType(), traits_);
    run(RowJob{type == DataType::DOUBLE ? float64Functor_ : functor_,
               type,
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
    const Slices slices(inputs, arguments);
    const Expression& x = slices.x;
    return formula_({x,
                     x,
                     x,
                     slices.spread(z),
                     slices.spread(g),
                     {numberLike(correctionOf(arguments), x)},
                     std::bind_front(&Slices::total, &slices),
                     std::bind_front(&Slices::alongAxes, &slices)});
  }

 private:
  FunctorId functor_;
  FunctorId float64Functor_;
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
      float64Functor_(functorNamed(row.float64Functor)),
      traits_(traitsOf(functor_)),
      formula_(row.dx) {
  if (formula_ != nullptr) gradientOp_ = std::make_unique<ReductionGradient>(*this);
}

/// The slope of reduce_prod, whose inputs and arguments it takes.
class ProductOfOthers final : public BuiltInDefinition {
 public:
  explicit ProductOfOthers(const OpRow& row)
      : BuiltInDefinition(row, {.inputs = 1, .optionalInputs = 1}), functor_(functorNamed(row.functor)) {}

  void infer(const Call& call, Shapes& outputs) const override {
    outputs.emplace(call.inputs[0].as(floatType(call.inputs[0].type)));
  }

  void lower(Lowering& lowering) const override {
    const PartialShape& x = lowering.call.inputs[0];
    if (lowering.outputs[0]->isEmpty()) return;
    run(RowJob{functor_,
               computeType(floatType(x.type)),
               {x.array},
               knownAxes(lowering.call, 1).set(),
               &lowering.withUnitAxes(*lowering.outputs[0], x.extents)});
  }

  Flow flow() const override { return Flow::Decomposed; }

  /// Beside one other zero, the result is written as a multiple of that zero, so that its derivative is right.
  Expressions decompose(ListView<Expression> inputs, const Arguments& arguments) const override {
    const Slices slices(inputs, arguments);
    const Expression& x = slices.x;
    const Expression factor = select(x == 0, 1, x);
    const Expression zero = select(x == 0, x, 0);
    const Expression ownZeros = (x == 0).cast(x.dataType());
    const Expression otherZeros = slices.total(ownZeros) - ownZeros;
    const Expression zeros = select(otherZeros == 0, 1, select(otherZeros == 1, slices.total(zero) - zero, 0));
    return {slices.spread(slices.alongAxes(BuiltIn::reduce_prod, factor)) / factor * zeros};
  }

 private:
  FunctorId functor_;
};

}  // namespace

Definition defineReduction(const OpRow& row) { return std::make_unique<Reduction>(row); }
Definition defineProductOfOthers(const OpRow& row) { return std::make_unique<ProductOfOthers>(row); }

}  // namespace sd::ops
