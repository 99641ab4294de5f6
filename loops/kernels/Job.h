// The elementwise kernel: one pass over broadcast tensors, whose outputs may receive sums.
#pragma once

#include <array>

#include "loops/kernels/Functor.h"
#include "loops/kernels/Kernel.h"

namespace sd {

/// The kernel's description. Its operands are `inputCount` inputs and two outputs, of which one may be absent.
struct Elementwise {
  static constexpr std::string_view kName = "elementwise";

  /// Null copies input 0 to output 0.
  const Kernels* loops = nullptr;
  bool gradients = false;
  /// What the loop reads and what it writes.
  DataType computeType = DataType::INHERIT;
  DataType termType = DataType::INHERIT;
  int inputCount = 0;
  /// Each operand's values are rounded to this type between the tensor and the loop.
  std::array<DataType, kMaxInputs> inputVia = {};
  std::array<DataType, kMaxOutputs> outputVia = {};
  /// An input of one element that the loop reads only at the start of its block, or -1.
  int uniformInput = -1;
  /// Sums of floats are divided by this before they are rounded.
  double divisor = 1;
  Attributes attributes = {};

  static Need needOf(int /*operand*/) { return {.layout = Layout::Any, .inPlace = true}; }

  /// The CPU's loop, or null for a copy.
  InnerLoop loop() const {
    return loops == nullptr ? nullptr : (gradients ? loops->gradients : loops->forward)[computeType];
  }
};

/// An elementwise kernel with its tensors, which must outlive it.
struct Job : Elementwise {
  Job(const Kernels* functorLoops, const ShapeInfo& fullShape) : Elementwise{functorLoops}, domain(&fullShape) {}
  /// For a kernel that is being prepared.
  Job(const Elementwise& kernel, const Operands& operands, const ShapeInfo& fullShape);

  /// Every tensor broadcasts to this shape. An output receives the sum over the axes along which it is broadcast.
  const ShapeInfo* domain;
  std::array<const Tensor*, kMaxInputs> inputs;
  /// An unwanted output is null.
  std::array<const Tensor*, kMaxOutputs> outputs = {};

  void addInput(const Tensor& tensor, DataType via) {
    inputs[inputCount] = &tensor;
    inputVia[inputCount++] = via;
  }

  void setOutput(int index, const Tensor& tensor, DataType via) {
    outputs[index] = &tensor;
    outputVia[index] = via;
  }

  bool sums(int output) const {
    return outputs[output] != nullptr && (outputs[output]->length() != domain->length() || divisor != 1);
  }
};

/// The time for one element, in additions. Null loops copy.
Long costOf(const Kernels* loops, bool gradients, DataType computeType);
inline Long costOf(const Elementwise& kernel) { return costOf(kernel.loops, kernel.gradients, kernel.computeType); }

/// Copies and casts `source`, which broadcasts to the shape of `target`.
Job copyJob(const Tensor& source, const Tensor& target);

/// A copy into a broadcast target that adds up in float64, or for an integer sum in 64 bits, and then divides.
Job sumJob(const Tensor& source, const Tensor& target, bool asFloats, Long divisor);

/// The bits that a loop gets for one element on the host.
uint64_t bitsInComputeType(const std::byte* element, DataType type, DataType via, DataType computeType);

// The CPU prepares an eager job on the stack, so that a short call takes no heap. The tensors are in the address space
// and not empty, and an output overlaps an input only as the very same view.

void runOnCpu(const Job& job);
/// Takes each short block through all the jobs, which have one shape; or else does nothing and returns false.
bool runOnCpuInBlocks(ListView<Job> jobs);

}  // namespace sd
