#include "ops/OpDefinition.h"

#include <algorithm>
#include <sstream>

#include "libnd4j/Refuse.h"
#include "libnd4j/Types.h"
#include "ops/formulas/Formula.h"

namespace sd::ops {
namespace {

template <class Items, class Print>
void printFirst(std::ostream& out, const Items& items, Print print) {
  constexpr size_t kShown = 8;
  for (size_t i = 0; i < std::min(items.size(), kShown); ++i) out << (i == 0 ? "" : ", ") << print(items[i]);
  if (items.size() > kShown) out << ", ...";
}

}  // namespace

std::optional<AxisValues> Call::integers(int input, ListView<Long> otherwise, const char* what) const {
  if (input >= size()) {
    if (otherwise.size() > kMaxRank) refuse(what, " must be at most ", kMaxRank, " integers, not ", otherwise.size());
    return AxisValues(otherwise);
  }
  const PartialShape& list = inputs[input];
  if (list.length() > kMaxRank || (list.length() > 0 && !isInteger(list.type)))
    refuse(what, " must be at most ", kMaxRank, " integers, not ", list);
  if (list.elements() == nullptr) return std::nullopt;
  const std::vector<Long> values = list.array->toVector<Long>();
  if (!isSigned(list.type) && std::any_of(values.begin(), values.end(), [](Long value) { return value < 0; }))
    refuse(what, " must be below 2^63");
  return AxisValues(values);
}

AxisValues Call::knownIntegers(int input, ListView<Long> otherwise, const char* what) const {
  const std::optional<AxisValues> known = integers(input, otherwise, what);
  if (!known.has_value()) refuse("the data of ", what, " is a null pointer");
  return *known;
}

double Call::knownNumber(int input, double otherwise) const {
  if (input >= size()) return otherwise;
  if (inputs[input].length() != 1) refuse("input ", input, " must be one number, not ", inputs[input]);
  return inputs[input].array->e<double>(0);
}

std::vector<Tensor> BoundCall::inputsApart(Long count) const {
  std::vector<Tensor> apart;
  apart.reserve(count);
  for (int i = 0; i < count; ++i) apart.push_back(inputApart(i));
  return apart;
}

Role OpDefinition::roleOf(int input, int /*inputCount*/, const Parameters& /*parameters*/) const {
  const int declared = descriptor().getNumberOfInputs();
  return declared >= 0 && input >= declared ? Role::Parameter : Role::Operand;
}

Expressions OpDefinition::formula(ListView<Expression> /*inputs*/, const Parameters& /*parameters*/) const {
  refuse("the op ", name(), " has no formula");
}

void OpDefinition::infer(const Call& call, Shapes& outputs) const {
  inferFormula([&](ListView<Expression> inputs) { return formula(inputs, call.parameters); }, call.inputs, outputs);
}

void OpDefinition::lower(const BoundCall& call) const { lowerFormula(*this, call); }

std::vector<NDArray> OpDefinition::runLoop(ListView<NDArray> /*inputs*/, const Parameters& /*parameters*/,
                                           Device /*device*/) const {
  refuse("the op ", name(), " is no loop");
}

void OpDefinition::gradient(Backward& backward) const { backward.applyGradientOp(*gradientOp()); }

void OpDefinition::runBody(ListView<const NDArray*> /*inputs*/, ListView<NDArray*> /*outputs*/,
                           const Parameters& /*parameters*/) const {
  refuse("the op ", name(), " has no body");
}

void requireNewOutputs(const OpDefinition& op, const Parameters& parameters) {
  if (op.readsOutputs(parameters)) refuse("with these arguments it adds to its output, so the caller must give one");
}

void inferChecked(const OpDefinition& op, const Call& call, Shapes& outputs) try {
  DescriptorChecks::checkInputs(op.descriptor(), call.inputs);
  requireNewOutputs(op, call.parameters);
  op.infer(call, outputs);
  // No array could have a shape that this refuses.
  for (int i = 0; i < outputs.size(); ++i) outputs[i].length();
} catch (const Error& error) {
  refuseWith(error.status(), describeCall(op, call.inputs), ": ", error.what());
}

[[gnu::noinline]] std::string describeCall(const OpDefinition& op, ListView<PartialShape> inputs,
                                           ListView<NDArray*> outputs) {
  std::ostringstream call;
  call << op.name() << '(';
  printFirst(call, inputs, [](const PartialShape& input) { return concatenate(input); });
  call << (outputs.empty() ? ")" : ") -> ");
  printFirst(call, outputs,
             [](const NDArray* output) { return output == nullptr ? "none" : concatenate(output->shape()); });
  return call.str();
}

}  // namespace sd::ops
