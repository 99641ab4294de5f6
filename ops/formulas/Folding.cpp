#include "ops/formulas/Folding.h"

#include <deque>

namespace sd::ops {

bool isFoldable(const OpDefinition& op, const Call& call) {
  for (int i = 0; i < call.size(); ++i) {
    const PartialShape& input = call.inputs[i];
    if (input.elements() == nullptr &&
        !(input.isComplete() && op.roleOf(i, call.size(), call.parameters) == Role::Prototype))
      return false;
  }
  return !op.hasEffects();
}

bool readsOnlyHost(const OpDefinition& op, const Call& call) {
  for (int i = 0; i < call.size(); ++i) {
    if (op.roleOf(i, call.size(), call.parameters) != Role::Prototype && !call.inputs[i].array->device().isHost())
      return false;
  }
  return true;
}

bool hasAtMost(Long most, const Shapes& outputs) {
  for (int i = 0; i < outputs.size(); ++i) {
    if (!outputs[i].isComplete() || outputs[i].length() > most) return false;
  }
  return true;
}

bool areShortLists(const Shapes& outputs) {
  for (int i = 0; i < outputs.size(); ++i) {
    if (isFloat(outputs[i].type)) return false;
  }
  return hasAtMost(kMaxRank, outputs);
}

void fold(const OpDefinition& op, const Call& call, Results& results) {
  StableList<NDArray, 2> prototypes;
  InlineVector<const NDArray*, 4> inputs(call.size());
  uint32_t typedAsArrays = 0;
  for (const PartialShape& input : call.inputs) {
    const auto index = static_cast<int>(inputs.size());
    if (input.typedAsArray && index < 32) typedAsArrays |= 1U << index;
    const bool lendsShape = op.roleOf(index, call.size(), call.parameters) == Role::Prototype;
    inputs.emplace(lendsShape ? &prototypes.emplace(NDArray::withoutData(input.dense())) : input.array);
  }
  evaluate({op, inputs.items(), call.parameters, typedAsArrays}, true, results);
}

}  // namespace sd::ops
