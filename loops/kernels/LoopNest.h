// How to walk a job's tensors together, for any back end.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "libnd4j/InlineArray.h"
#include "loops/kernels/FusedJob.h"
#include "loops/kernels/Job.h"

namespace sd {

inline constexpr int kMaxOperands = kMaxInputs + kMaxOutputs;

/// One value for each axis of a loop nest. Only the first `rank` are set.
using PerAxis = std::array<Long, kMaxRank>;

/// The type in which terms of float32, float64, int64 or uint64 are summed.
constexpr DataType sumType(DataType termType) { return isFloat(termType) ? DataType::DOUBLE : termType; }

/// A tensor as a fused job's loop takes it.
struct LoopTensor {
  const Tensor* tensor;
  FusedJob::Conversion conversion;
};

struct LoopOperand {
  /// Its number among a launch's operands.
  int index;
  int buffer;
  /// Where the walk starts, in bytes: from the start of the buffer, and from the tensor's element at index 0.
  Long start;
  Long shift;
  DataType type;
  DataType via;
  DataType loopType;
  /// Its place in the loop's table of blocks. A job has input i at i, and output i at kMaxInputs + i.
  int slot;
  /// An output that receives sums: over each axis on which its stride is 0, and divided by the divisor.
  bool summed;
  /// As Elementwise::uniformInput.
  bool uniform;
  double divisor;
  /// In bytes.
  PerAxis strides;

  bool isAligned() const { return (start & (sizeOf(type) - 1)) == 0; }
};

/// A job's axes with broadcast ones at stride 0, unit ones dropped, the rest ordered from the fastest (axis 0) to the
/// slowest, and neighbours merged wherever every operand allows. The rank is at least 1.
class LoopNest {
 public:
  /// The job must not be empty.
  explicit LoopNest(const Job& job);
  /// Any number of tensors, the inputs first. Their slots are their indices.
  LoopNest(const ShapeInfo& domain, std::span<const LoopTensor> tensors, size_t inputCount);

  int rank = 0;
  Long length;
  PerAxis extents;

  /// The inputs, then the wanted outputs.
  std::span<const LoopOperand> operands() const { return {operands_.data(), static_cast<size_t>(operandCount_)}; }
  std::span<const LoopOperand> inputs() const { return operands().first(inputCount_); }
  std::span<const LoopOperand> outputs() const { return operands().subspan(inputCount_); }

  /// An axis other than 0 along which some operand is denser than along axis 0, or 0 if there is none.
  int transposedAxis() const;

 private:
  std::span<LoopOperand> editOperands() { return {operands_.data(), static_cast<size_t>(operandCount_)}; }
  LoopNest(const ShapeInfo& shape, size_t inputCount, size_t mostOperands);
  LoopOperand& addOperand(const LoopTensor& given, int index, int slot, ListView<Long> domain);
  void arrangeAxes();
  bool isFaster(int axis, int other) const;
  void orderAxes();
  void walkUpwards();
  void mergeAxes();

  int inputCount_;
  int operandCount_ = 0;
  InlineArray<LoopOperand, kMaxOperands> operands_;
};

}  // namespace sd
