// Lets an op lower a call on tensors, which have no memory yet.
#pragma once

#include "graph/runtime/LoweredGraph.h"

namespace sd::graph {

/// An array without elements that stands for a tensor, in the ops' own code.
struct Symbol : NDArray {
  explicit Symbol(const Tensor& tensor) : Symbol(tensor.buffer, {tensor.offset, tensor.shape.unpacked()}) {}
  Symbol(int buffer, const View& window)
      : NDArray(withoutData(window.shape)), bufferNumber(buffer), offset(window.offset) {}

  int bufferNumber;
  Long offset;
};

/// Adds the jobs that an op would run to a graph's instructions. All its arrays must be symbols.
class Recorder final : public ops::Lowering {
 public:
  Recorder(const Node* node, const ops::Call& given, ListView<NDArray*> targets, LoweredGraph& graph)
      : Lowering(given, targets, Device::host()), node_(node), graph_(graph) {}

  const NDArray& view(const NDArray& base, const View& window) override;
  const NDArray& temporary(const ShapeInfo& shape) override;
  void run(const Job& job) override;
  void runInTurn(ListView<Job> jobs) override;
  void run(const RowJob& job) override;
  void run(const ProductJob& job) override;

 private:
  Instruction& add(Instruction::Kind kind, ListView<Long> extents, DataType computeType);

  const Node* node_;
  LoweredGraph& graph_;
  StableList<Symbol, 4> symbols_;
};

}  // namespace sd::graph
