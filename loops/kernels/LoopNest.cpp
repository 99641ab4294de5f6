#include "loops/kernels/LoopNest.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "sd/NDArray.h"

namespace sd {

LoopNest::LoopNest(const ShapeInfo& shape, size_t inputCount, size_t mostOperands)
    : length(shape.length()), inputCount_(static_cast<int>(inputCount)), operands_(mostOperands) {
  for (size_t axis = shape.rank(); axis-- > 0;) {
    if (shape.extents()[axis] != 1) extents[rank++] = shape.extents()[axis];
  }
  if (rank == 0) extents[rank++] = 1;
}

LoopNest::LoopNest(const Job& job) : LoopNest(*job.shape, job.inputCount, kMaxOperands) {
  for (int i = 0; i < job.inputCount; ++i) {
    const auto [array, via, uniform] = job.inputs[i];
    addOperand({array, via, job.computeType, 1, uniform}, i, job.shape->extents());
  }
  for (int i = 0; i < kMaxOutputs; ++i) {
    const JobArray& output = job.outputs[i];
    if (output.array == nullptr) continue;
    addOperand({output.array, output.via, job.termType, job.divisor}, kMaxInputs + i, job.shape->extents());
  }
  arrangeAxes();
}

LoopNest::LoopNest(const ShapeInfo& shape, std::span<const LoopArray> inputs, std::span<const LoopArray> outputs)
    : LoopNest(shape, inputs.size(), inputs.size() + outputs.size()) {
  for (const auto arrays : {inputs, outputs}) {
    for (const LoopArray& array : arrays) addOperand(array, operandCount_, shape.extents());
  }
  arrangeAxes();
}

void LoopNest::arrangeAxes() {
  orderAxes();
  walkUpwards();
  mergeAxes();
}

int LoopNest::transposedAxis() const {
  for (const LoopOperand& operand : operands()) {
    int densest = 0;
    for (int axis = 1; axis < rank; ++axis) {
      const Long stride = std::abs(operand.strides[axis]);
      if (stride != 0 && stride < std::abs(operand.strides[densest])) densest = axis;
    }
    if (densest != 0) return densest;
  }
  return 0;
}

void LoopNest::addOperand(const LoopArray& given, int slot, ListView<Long> jobExtents) {
  const NDArray& array = *given.array;
  const Long size = sizeOf(array.dataType());
  LoopOperand& operand = operands_[operandCount_++];
  operand.data = static_cast<std::byte*>(array.buffer());
  operand.type = array.dataType();
  operand.via = given.via;
  operand.slot = slot;
  operand.loopType = given.loopType;
  operand.summed = operandCount_ > inputCount_ && (array.lengthOf() != length || given.divisor != 1);
  operand.uniform = given.uniform;
  operand.divisor = given.divisor;
  operand.strides[0] = size;
  int axis = 0;
  int own = array.rankOf() - 1;
  for (auto extent = jobExtents.rbegin(); extent != jobExtents.rend(); ++extent, --own) {
    if (*extent == 1) continue;
    operand.strides[axis++] = own < 0 || array.extents()[own] == 1 ? 0 : array.strides()[own] * size;
  }
}

/// The operands that move along both axes vote. Outputs break a tie, since scattered writes cost more than reads.
bool LoopNest::isFaster(int axis, int other) const {
  int votes = 0;
  for (int i = 0; i < operandCount_; ++i) {
    const Long stride = std::abs(operands_[i].strides[axis]);
    const Long otherStride = std::abs(operands_[i].strides[other]);
    if (stride == 0 || otherStride == 0 || stride == otherStride) continue;
    const int weight = i < inputCount_ ? 2 : 3;
    votes += stride < otherStride ? weight : -weight;
  }
  return votes > 0;
}

/// An insertion sort, because the vote is no strict ordering.
void LoopNest::orderAxes() {
  for (int next = 1; next < rank; ++next) {
    for (int axis = next; axis > 0 && isFaster(axis, axis - 1); --axis) {
      std::swap(extents[axis], extents[axis - 1]);
      for (LoopOperand& operand : editOperands()) std::swap(operand.strides[axis], operand.strides[axis - 1]);
    }
  }
}

/// Turns round each axis along which most operands go down in memory.
void LoopNest::walkUpwards() {
  for (int axis = 0; axis < rank; ++axis) {
    int votes = 0;
    for (const LoopOperand& operand : operands()) {
      if (operand.strides[axis] != 0) votes += operand.strides[axis] < 0 ? 1 : -1;
    }
    if (votes <= 0) continue;
    for (LoopOperand& operand : editOperands()) {
      operand.data += operand.strides[axis] * (extents[axis] - 1);
      operand.strides[axis] = -operand.strides[axis];
    }
  }
}

void LoopNest::mergeAxes() {
  int last = 0;
  for (int axis = 1; axis < rank; ++axis) {
    const bool continues = std::all_of(operands().begin(), operands().end(), [&](const LoopOperand& operand) {
      return operand.strides[axis] == operand.strides[last] * extents[last];
    });
    if (continues) {
      extents[last] *= extents[axis];
      continue;
    }
    extents[++last] = extents[axis];
    for (LoopOperand& operand : editOperands()) operand.strides[last] = operand.strides[axis];
  }
  rank = last + 1;
}

}  // namespace sd
