#include "blas/Call.h"

#include <algorithm>

#include "libnd4j/Placement.h"

namespace sd::capi {

const ops::DeclarableOp& findOp(Long hash) {
  const ops::DeclarableOp* op = ops::OpRegistrator::getInstance().getOperation(hash);
  if (op == nullptr) refuse("unknown op: none is registered under hash ", hash);
  return *op;
}

void Call::reuseInputs() {
  const int declared = op_.getOpDescriptor()->getNumberOfOutputs();
  const size_t count = declared < 0 ? inputs_.size() : std::min<size_t>(declared, inputs_.size());
  outputs_.resize(std::max(outputs_.size(), count));
  for (size_t i = 0; i < count; ++i) {
    if (outputs_[i] == nullptr) outputs_[i] = &arrays_[i];
  }
}

void Call::allocateOutputs() {
  const bool complete = std::cmp_equal(outputs_.size(), op_.getOpDescriptor()->getNumberOfOutputs()) &&
                        std::find(outputs_.begin(), outputs_.end(), nullptr) == outputs_.end();
  if (complete) return;
  const ShapeList shapes = outputShapes();
  Placement placement;
  for (const NDArray* input : op_.getOpDescriptor()->operandsAmong(inputs_)) placement.addInput(input);
  for (const NDArray* output : outputs_) placement.addOutput(output);
  outputs_.resize(std::max<size_t>(outputs_.size(), shapes.size()));
  allocated_.reserve(shapes.size());
  for (int i = 0; i < shapes.size(); ++i) {
    if (outputs_[i] != nullptr || !op_.wantsOutput(arguments_, i)) continue;
    outputs_[i] = &allocated_.emplace_back(NDArray::uninitialized(shapes.shape(i), placement.device()));
  }
}

}  // namespace sd::capi
