#include "blas/Call.h"

#include <algorithm>
#include <vector>

#include "ops/Eager.h"
#include "ops/Registry.h"

namespace sd::capi {

const ops::DeclarableOp& findOp(Long hash) {
  const ops::DeclarableOp* op = ops::OpRegistrator::getInstance().getOperation(hash);
  if (op == nullptr) refuse("unknown op: none is registered under hash ", hash);
  return *op;
}

void Call::reuseInputs() {
  const int declared = op_.getOpDescriptor()->getNumberOfOutputs();
  const size_t count = declared < 0 ? inputs_.size() : std::min<size_t>(declared, inputs_.size());
  while (outputs_.size() < count) skipOutput();
  for (size_t i = 0; i < count; ++i) {
    if (outputs_[i] == nullptr) outputs_[i] = &arrays_[i];
  }
}

void Call::executeDroppingMissing() const {
  const auto given = outputs_.items();
  const bool complete = std::cmp_equal(given.size(), op_.getOpDescriptor()->getNumberOfOutputs()) &&
                        std::find(given.begin(), given.end(), nullptr) == given.end();
  if (complete) return execute();
  const ShapeList shapes = outputShapes();
  const Device device =
      ops::deviceOf(definitionOf(op_), inputs_.items(), parametersOf(op_, arguments_, inputs_.items()), given);
  std::vector<NDArray*> outputs(given.begin(), given.end());
  outputs.resize(std::max<size_t>(outputs.size(), shapes.size()));
  std::vector<NDArray> dropped;
  dropped.reserve(shapes.size());
  for (int i = 0; i < shapes.size(); ++i) {
    if (outputs[i] != nullptr || !op_.wantsOutput(arguments_, i)) continue;
    outputs[i] = &dropped.emplace_back(NDArray::uninitialized(shapes.shape(i), device));
  }
  op_.executeWith(inputs_.items(), outputs, arguments_);
}

void Call::executeDrawingFrom(ops::nd4j::RandomStream& stream) const {
  if (stream.root == 0 || !definitionOf(op_).hasEffects()) return executeDroppingMissing();
  const ops::nd4j::DrawingScope scope(stream);
  executeDroppingMissing();
  stream.advance(outputs_.size() == 0 || outputs_[0] == nullptr ? 0 : outputs_[0]->lengthOf());
}

}  // namespace sd::capi
