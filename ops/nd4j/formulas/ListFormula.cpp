#include "ops/nd4j/formulas/ListFormula.h"

#include "libnd4j/Types.h"
#include "ops/formulas/Formula.h"
#include "ops/formulas/FormulaGradient.h"

namespace sd::ops::nd4j {

const Expression& ListCall::operator[](size_t index) const {
  if (index >= inputs.size()) refuse("it lacks input ", index);
  return inputs[index];
}

double ListCall::t(size_t index) const {
  if (index >= arguments.t.size()) refuse("it lacks T argument ", index);
  return arguments.t[index];
}

Long ListCall::i(size_t index) const {
  if (index >= arguments.i.size()) refuse("it lacks I argument ", index);
  return arguments.i[index];
}

ListView<Long> ListCall::integers(size_t first, size_t count) const {
  if (count > 0) i(first + count - 1);
  return arguments.i.subspan(std::min(first, arguments.i.size()), count);
}

DataType ListCall::typeOr(size_t index, DataType otherwise) const {
  return dataTypeFromNumber(arguments.d.empty() ? iOr(index, static_cast<Long>(otherwise))
                                                : static_cast<Long>(arguments.d[0]));
}

Expression ListCall::integer(Long value) const { return builder->constant(NDArray::scalar(value)); }

Expression ListCall::real(double value) const { return builder->constant(NDArray::scalar(value)); }

Expression ListCall::integerOf(size_t input, size_t argument) const {
  return input < size() ? inputs[input].as(DataType::INT64).reshape({}) : integer(i(argument));
}

Expression ListCall::realOf(size_t input, size_t argument) const {
  return (input < size() ? inputs[input].reshape({}) : real(t(argument))).as(floatType((*this)[0].dataType()));
}

AxisValues ListCall::extents(size_t input) const {
  const PartialShape shape = (*this)[input].shape();
  if (!shape.isComplete()) refuse("the shape of input ", input, " must be known, unlike ", shape);
  return shape.extents;
}

std::vector<Long> ListCall::elements(size_t input) const {
  const PartialShape shape = (*this)[input].shape();
  if (shape.length() == 0) return {};
  if (shape.elements() == nullptr) refuse("input ", input, " must be a constant");
  return shape.elements()->toVector<Long>();
}

std::vector<Long> ListCall::axes(size_t input) const {
  std::vector<Long> all = input < size() ? elements(input) : std::vector(arguments.i.begin(), arguments.i.end());
  std::erase(all, kAllAxes);
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

ListFormula::ListFormula(std::string_view name, const Signature& counts, Body body, Trait trait)
    : CompositeDefinition(name, schemaOf<Arguments>(), counts), body_(body), isRandom_(trait == kRandom) {
  if (trait == kWithBp) deriveGradientOp(counts.inputs == 1 && counts.optionalInputs == 0 ? 1 : -1);
}

ListFormula::ListFormula(std::string_view name, const Signature& counts, ListBody body)
    : CompositeDefinition(name, schemaOf<Arguments>(), counts), listBody_(body) {}

Expressions ListFormula::resultsOf(const ListCall& c) const {
  return body_ == nullptr ? listBody_(c) : Expressions{body_(c)};
}

Expressions ListFormula::formula(ListView<Expression> inputs, const Parameters& parameters) const {
  if (inputs.empty()) refuse("in a graph it needs an input");
  return resultsOf({inputs, parameters.as<Arguments>(), name()});
}

// A formula reaches its builder through an input, so a call with none gets a stand-in.

void ListFormula::infer(const Call& call, Shapes& outputs) const {
  if (call.size() > 0) return CompositeDefinition::infer(call, outputs);
  inferFormula(
      [&](ListView<Expression> standIn) {
        return resultsOf({{}, call.as<Arguments>(), name(), standIn[0].builder});
      },
      {PartialShape(DataType::BOOL, {})}, outputs);
}

void ListFormula::lower(const BoundCall& call) const {
  if (call.size() > 0) return CompositeDefinition::lower(call);
  const std::vector<std::optional<NDArray>> results = evaluateFormula(
      [&](ListView<Expression> standIn) {
        return resultsOf({{}, call.as<Arguments>(), name(), standIn[0].builder});
      },
      {NDArray::scalar(false)}, call.lowering.device);
  for (size_t i = 0; i < results.size(); ++i) call.lowering.copy(call.lowering.constant(*results[i]), *call.outputs[i]);
}

Expressions gradientsOf(std::string_view name, ListView<Expression> inputs, const Parameters& parameters,
                        ListView<Expression> upstream) {
  const OpDefinition& op = formulaNamed(name);
  Shapes results;
  inferChecked(op, {shapesOf(inputs), parameters}, results);
  if (results.size() != std::ssize(upstream))
    refuse("it takes ", results.size(), " upstream gradients, not ", upstream.size());
  for (int i = 0; i < results.size(); ++i) requireShape(upstream[i].shape(), results[i], "the upstream gradient");
  Backward step{op, {inputs.begin(), inputs.end()}, parameters, {}, {upstream.begin(), upstream.end()}, {}};
  stepThroughFormula(step);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!step.gradients[i].has_value()) step.gradients[i] = inputs[i].filledWith(0).as(inputs[0].dataType());
  }
  return step.gradients;
}

}  // namespace sd::ops::nd4j
