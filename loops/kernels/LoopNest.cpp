#include "loops/kernels/LoopNest.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace sd {

LoopNest::LoopNest(const ShapeInfo& shape, size_t inputCount, size_t mostOperands)
    : length(shape.length()), inputCount_(static_cast<int>(inputCount)), operands_(mostOperands) {
  for (size_t axis = shape.rank(); axis-- > 0;) {
    if (shape.extents()[axis] != 1) extents[rank++] = shape.extents()[axis];
  }
  if (rank == 0) extents[rank++] = 1;
}

LoopNest::LoopNest(const Job& job) : LoopNest(*job.domain, job.inputCount, kMaxOperands) {
  const ListView<Long> domain = job.domain->extents();
  for (int i = 0; i < job.inputCount; ++i)
    addOperand({job.inputs[i], {job.inputVia[i], job.computeType}}, i, i, domain).uniform = i == job.uniformInput;
  for (int i = 0; i < kMaxOutputs; ++i) {
    if (job.outputs[i] == nullptr) continue;
    addOperand({job.outputs[i], {job.outputVia[i], job.termType, job.divisor}}, job.inputCount + i, kMaxInputs + i,
               domain);
  }
  arrangeAxes();
}

LoopNest::LoopNest(const ShapeInfo& domain, std::span<const LoopTensor> tensors, size_t inputCount)
    : LoopNest(domain, inputCount, tensors.size()) {
  for (const LoopTensor& tensor : tensors) addOperand(tensor, operandCount_, operandCount_, domain.extents());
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

LoopOperand& LoopNest::addOperand(const LoopTensor& given, int index, int slot, ListView<Long> domain) {
  const Tensor& tensor = *given.tensor;
  const auto [via, loopType, divisor] = given.conversion;
  const Long size = sizeOf(tensor.dataType());
  LoopOperand& operand = operands_[operandCount_++];
  operand.index = index;
  operand.buffer = tensor.buffer;
  operand.start = tensor.offset;
  operand.shift = 0;
  operand.type = tensor.dataType();
  operand.via = via;
  operand.slot = slot;
  operand.loopType = loopType;
  operand.summed = operandCount_ > inputCount_ && (tensor.length() != length || divisor != 1);
  operand.uniform = false;
  operand.divisor = divisor;
  operand.strides[0] = size;
  int axis = 0;
  int own = tensor.rank() - 1;
  for (auto extent = domain.rbegin(); extent != domain.rend(); ++extent, --own) {
    if (*extent == 1) continue;
    operand.strides[axis++] = own < 0 || tensor.extents()[own] == 1 ? 0 : tensor.strides()[own] * size;
  }
  return operand;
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

/// Reverses each axis along which most operands go down in memory.
void LoopNest::walkUpwards() {
  for (int axis = 0; axis < rank; ++axis) {
    int votes = 0;
    for (const LoopOperand& operand : operands()) {
      if (operand.strides[axis] != 0) votes += operand.strides[axis] < 0 ? 1 : -1;
    }
    if (votes <= 0) continue;
    for (LoopOperand& operand : editOperands()) {
      const Long last = operand.strides[axis] * (extents[axis] - 1);
      operand.start += last;
      operand.shift += last;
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
