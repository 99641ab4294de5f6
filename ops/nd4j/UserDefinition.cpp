#include "ops/nd4j/UserDefinition.h"

#include <algorithm>
#include <typeinfo>

#include "libnd4j/Refuse.h"
#include "ops/Registry.h"
#include "sd/OpRegistrator.h"

namespace sd::ops {

/// The shape function needs whole shapes. A result's type depends only on its operands' types, and on which of them
/// have rank 0. So where extents are unknown, it is asked about samples, and only its types and ranks are believed.
void UserDefinition::infer(const Call& call, Shapes& outputs) const {
  InlineVector<const NDArray*, 4> arrays(call.size());
  StableList<NDArray, 1> shapesAlone;
  for (int i = 0; i < call.size(); ++i) {
    const PartialShape& input = call.inputs[i];
    if (input.array != nullptr) {
      arrays.emplace(input.array);
    } else if (input.isComplete() && roleOf(i, call.size(), call.parameters) != Role::Parameter) {
      arrays.emplace(&shapesAlone.emplace(NDArray::withoutData(input.dense())));
    }
  }
  if (arrays.size() == call.inputs.size()) return inferFrom(arrays.items(), call.as<Arguments>(), outputs);
  try {
    inferFromSamples(call, false, outputs);
  } catch (const Error&) {
    inferFromSamples(call, true, outputs);
  }
}

void UserDefinition::inferFrom(ListView<const NDArray*> inputs, const Arguments& arguments, Shapes& outputs) const {
  graph::Context block(inputs, {}, arguments);
  const ShapeList inputShapes(inputs);
  const ShapeList shapes = op_.calculateOutputShape(&inputShapes, block);
  for (int i = 0; i < shapes.size(); ++i) outputs.emplace(shapes.shape(i));
}

/// A sample has extent 1 wherever it does not keep a known one. An unknown rank becomes the highest, which has every
/// axis.
void UserDefinition::inferFromSamples(const Call& call, bool keepsKnownExtents, Shapes& outputs) const {
  const auto isParameter = [&](int i) { return roleOf(i, call.size(), call.parameters) == Role::Parameter; };
  bool parametersKnown = true;
  bool ranksKnown = true;
  for (int i = 0; i < call.size(); ++i) {
    parametersKnown = parametersKnown && (!isParameter(i) || call.inputs[i].array != nullptr);
    ranksKnown = ranksKnown && call.inputs[i].ranked;
  }
  StableList<NDArray, 2> samples;
  std::vector<const NDArray*> inputs;
  for (int i = 0; i < call.size() && (parametersKnown || !isParameter(i)); ++i) {
    const PartialShape& input = call.inputs[i];
    std::vector<Long> extents(input.ranked ? input.rank() : kMaxRank, 1);
    for (int axis = 0; keepsKnownExtents && axis < input.rank(); ++axis) extents[axis] = std::abs(input.extents[axis]);
    if (input.array != nullptr && (keepsKnownExtents || isParameter(i))) {
      inputs.push_back(input.array);
    } else {
      inputs.push_back(&samples.emplace(keepsKnownExtents ? NDArray::withoutData(ShapeInfo(input.type, extents))
                                                          : NDArray(input.type, extents)));
    }
  }
  Shapes sampled;
  inferFrom(inputs, call.as<Arguments>(), sampled);
  for (int i = 0; i < sampled.size(); ++i) {
    const PartialShape& shape = sampled[i];
    const bool ranked = parametersKnown && !shape.shapeless && (ranksKnown || shape.rank() == 0);
    outputs.emplace(ranked ? PartialShape(shape.type, std::vector(shape.rank(), kUnknown))
                           : PartialShape::unranked(shape.type));
  }
}

void UserDefinition::runBody(ListView<const NDArray*> inputs, ListView<NDArray*> outputs,
                             const Parameters& parameters) const {
  graph::Context block(inputs, outputs, parameters.as<Arguments>());
  const Nd4jStatus status = op_.validateAndExecute(block);
  if (status != Status::OK()) refuseWith(status, "the op ended with status ", status);
}

const OpDefinition& UserDefinition::lasting() const {
  const DeclarableOp* registered = OpRegistrator::getInstance().getOperation(name());
  if (registered == nullptr || typeid(*registered) != typeid(op_))
    refuse("only a registered op can be recorded on the tape");
  return definitionOf(*registered);
}

}  // namespace sd::ops
