// Kernels on numbered buffers, as a Recorder notes them down and the passes of Passes.h rewrite them.
#pragma once

#include <vector>

#include "loops/kernels/Job.h"
#include "loops/kernels/Verdict.h"

namespace sd {

class NDArray;
class Weight;

using Extents = std::vector<Long>;

/// In place of an index, such as that of an output that is not wanted.
inline constexpr int kNone = -1;

/// The memory of an input, a constant, or what one instruction writes.
///
/// Each computed buffer has one writer. Where several instructions write to one piece of memory, each has a buffer of
/// its own, and those share a `storage`. A barrier then stands for the whole.
struct Buffer {
  /// The buffer whose memory this one is. Usually that is itself.
  int storage;
  /// Only for computed storage.
  Long bytes = 0;
  /// Its number among the program's inputs, if it is one.
  int input = kNone;
  /// The offset of an input's or a constant's element at index 0.
  Long start = 0;
  std::shared_ptr<const NDArray> constant = {};
  /// Only for a constant.
  std::shared_ptr<Weight> weight = {};
  /// For storage: whether several buffers share it, and whether one of them writes over what another wrote.
  bool isShared = false;
  bool isOverwritten = false;
};

/// A kernel with its operands.
struct Instruction {
  /// Null for a barrier, which does nothing but wait.
  std::unique_ptr<Kernel> kernel;
  /// The kernel's description, if it is elementwise. Its operands then have no unit axes in front.
  const Elementwise* elementwise = nullptr;
  /// What the caller was lowering, such as the number of a node.
  int origin = kNone;
  std::vector<PackedTensor> inputs = {};
  /// The stored outputs of the epilogue follow the kernel's own.
  std::vector<PackedTensor> outputs = {};
  /// Further buffers that must be written before it runs.
  std::vector<int> after = {};
  /// The shape that it works on, with no unit axes in front.
  Extents domain = {};
  /// Elementwise instructions, and then perhaps one on rows, that run on each finished block of output 0.
  std::vector<Instruction> epilogue = {};
  /// Those of the instructions that have become the kernel's post-ops.
  std::vector<int> postOpOrigins = {};

  bool spansDomain(const PackedTensor& tensor) const {
    return significantExtents(tensor.shape.extents()) == ListView<Long>(domain);
  }
  /// Whether an output of an elementwise instruction receives sums.
  bool sums(const PackedTensor& output) const { return !spansDomain(output) || elementwise->divisor != 1; }

  /// Whether it only moves elements, within one device, and waits for nothing else.
  bool isPlainCopy() const {
    if (elementwise == nullptr || elementwise->loops != nullptr || !after.empty()) return false;
    const DataType type = inputs[0].shape.dataType();
    return !sums(outputs[0]) && inputs[0].device == outputs[0].device && outputs[0].shape.dataType() == type &&
           elementwise->computeType == type && elementwise->outputVia[0] == type;
  }

  /// Calls `visit(buffer)` for each that it waits for.
  template <class Visit>
  void forEachRead(Visit visit) const {
    for (const PackedTensor& input : inputs) {
      if (input.buffer != kNoBuffer) visit(input.buffer);
    }
    for (const int buffer : after) visit(buffer);
  }
};

/// A check on a GPU, whose verdict is read after the run.
struct DeferredCheck {
  int verdict;
  int origin;
  VerdictReader reader;
};

struct Recording {
  Device device;
  std::vector<Buffer> buffers = {};
  /// In an order in which they can run.
  std::vector<Instruction> instructions = {};
  /// Each is dense in C order, and has its storage to itself.
  std::vector<PackedTensor> results = {};
  /// The outputs of the checks that no kernel of their op follows, as in a gather of empty slices. They must still run.
  std::vector<int> loneChecks = {};
  std::vector<DeferredCheck> deferredChecks = {};

  /// For each buffer: whether it is a result.
  std::vector<bool> resultBuffers() const {
    std::vector<bool> isResult(buffers.size());
    for (const PackedTensor& result : results) isResult[result.buffer] = true;
    return isResult;
  }
};

}  // namespace sd
