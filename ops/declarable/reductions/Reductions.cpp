// Ops that run a reducer, and their `_bp` ops. The axes may be a further input.
#include "libnd4j/Types.h"
#include "loops/kernels/Rows.h"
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
  Slices(ListView<Expression> inputs, const Parameters& parameters)
      : x(inputs[0].as(computeType(inputs[0].dataType()))), axes_(inputs.subspan(1)), parameters_(parameters) {}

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
    return call(op, inputs, parameters_);
  }

  ListView<Expression> axes_;
  const Parameters& parameters_;
};

class Reduction final : public BuiltInDefinition {
 public:
  explicit Reduction(const OpRow& row);

  void infer(const Call& call, Shapes& outputs) const override {
    DataType type = call.inputs[0].type;
    const DataType asked = call.as<schema::Reduction>().resultType;
    if (traits_.wraps) type = accumulatedType(call, asked, type);
    if (traits_.resultType == ResultType::Float) type = floatType(type);
    if (traits_.resultType == ResultType::Comparison) type = DataType::BOOL;
    if (traits_.givesIndex) type = asked == DataType::INHERIT ? DataType::INT64 : asked;
    if (traits_.givesIndex && type != DataType::INT32 && type != DataType::INT64)
      refuseWith(ND4J_STATUS_VALIDATION, "a position is int32 or int64, not ", type);
    outputs.emplace(reducedShape(call, 1, type));
  }

  void lower(const BoundCall& call) const override {
    const Tensor& x = call.input(0);
    const Tensor& z = call.output();
    if (z.isEmpty()) return;
    const ReducedAxes axes = knownAxes(call, 1);
    if (traits_.givesIndex && x.isEmpty()) refuse("an empty slice has no position");
    if (traits_.givesIndex && !isFloat(z.dataType())) requireIndexType(z.dataType(), axes.sliceLength());
    const DataType type = reducerType(x.dataType(), traits_);
    lowerRows(call.lowering, {type == DataType::DOUBLE ? float64Functor_ : functor_,
                              type,
                              {x},
                              axes.set(),
                              axes.kept(z),
                              {correctionOf(call.parameters)}});
  }

  Flow flow() const override { return derivative_ == nullptr ? Flow::Stopped : BuiltInDefinition::flow(); }
  bool gradientReadsOutputs() const override { return derivative_ != nullptr; }

  void gradient(Backward& backward) const override {
    // A result that was cast to its output's type may no longer equal any element.
    const bool exact = backward.outputs[0]->dataType() == backward.inputs[0].dataType();
    const Expression z = exact ? *backward.outputs[0] : call(*this, backward.inputs, backward.parameters);
    backward.gradients[0] = gradientAt(backward.inputs, z, backward.g(), backward.parameters);
  }

  /// `inputs` are x and perhaps the axes.
  Expression gradientAt(ListView<Expression> inputs, const Expression& z, const Expression& g,
                        const Parameters& parameters) const {
    const Slices slices(inputs, parameters);
    const Expression& x = slices.x;
    return derivative_({x,
                        x,
                        x,
                        slices.spread(z),
                        slices.spread(g),
                        {numberLike(correctionOf(parameters), x)},
                        std::bind_front(&Slices::total, &slices),
                        std::bind_front(&Slices::alongAxes, &slices)});
  }

 private:
  FunctorId functor_;
  FunctorId float64Functor_;
  FunctorTraits traits_;
  Derivative derivative_;
};

class ReductionGradient final : public BuiltInDefinition {
 public:
  explicit ReductionGradient(const Reduction& forward)
      : BuiltInDefinition(forward, {.inputs = 2, .optionalInputs = 1}), forward_(forward) {}

  void infer(const Call& call, Shapes& outputs) const override { outputs.emplace(reductionGradientShape(call)); }

  void lower(const BoundCall& call) const override {
    requireFloatGradient(call.inputs[0].type, call.outputs[0]);
    if (!call.output().isEmpty()) BuiltInDefinition::lower(call);
  }

  Flow flow() const override { return Flow::Formula; }

  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    std::vector<Expression> forwardInputs(inputs.begin(), inputs.end());
    forwardInputs.erase(forwardInputs.begin() + 1);
    return {forward_.gradientAt(forwardInputs, call(forward_, forwardInputs, parameters), inputs[1], parameters)};
  }

 private:
  const Reduction& forward_;
};

Reduction::Reduction(const OpRow& row)
    : BuiltInDefinition(row, {.inputs = 1, .optionalInputs = 1}),
      functor_(functorNamed(row.functor)),
      float64Functor_(functorNamed(row.float64Functor)),
      traits_(traitsOf(functor_)),
      derivative_(row.dx) {
  if (derivative_ != nullptr) gradientOp_ = std::make_unique<ReductionGradient>(*this);
}

/// The slope of reduce_prod, whose inputs and parameters it takes.
class ProductOfOthers final : public BuiltInDefinition {
 public:
  explicit ProductOfOthers(const OpRow& row)
      : BuiltInDefinition(row, {.inputs = 1, .optionalInputs = 1}), functor_(functorNamed(row.functor)) {}

  void infer(const Call& call, Shapes& outputs) const override {
    outputs.emplace(call.inputs[0].as(floatType(call.inputs[0].type)));
  }

  void lower(const BoundCall& call) const override {
    const Tensor& x = call.input(0);
    if (x.isEmpty()) return;
    lowerRows(call.lowering,
              {functor_, computeType(floatType(x.dataType())), {x}, knownAxes(call, 1).set(), call.output()});
  }

  Flow flow() const override { return Flow::Formula; }

  /// Beside one other zero, the result is written as a multiple of that zero, so that its derivative is right.
  Expressions formula(ListView<Expression> inputs, const Parameters& parameters) const override {
    const Slices slices(inputs, parameters);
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
