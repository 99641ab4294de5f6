#include "cuda/elementwise/DensePass.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "libnd4j/Memory.h"
#include "libnd4j/Types.h"

namespace sd::cuda {
namespace {

/// Past this length, an element for each thread is too few bytes in flight, and the general kernel does better.
constexpr Long kLongestWithoutPacks = Long{1} << 18;

/// As in DenseInput.
struct Repetition {
  Long period = 1;
  Long count = 1;
};

/// Empty unless the operand is dense over some neighbouring axes of the nest, and broadcast along the others.
std::optional<Repetition> repetitionOf(const LoopOperand& operand, const LoopNest& nest) {
  Repetition found;
  int axis = 0;
  for (; axis < nest.rank && operand.strides[axis] == 0; ++axis) found.period *= nest.extents[axis];
  for (; axis < nest.rank && operand.strides[axis] == found.count * sizeOf(operand.type); ++axis)
    found.count *= nest.extents[axis];
  while (axis < nest.rank && operand.strides[axis] == 0) ++axis;
  return axis == nest.rank ? std::optional(found) : std::nullopt;
}

DenseEntry copyKernel(DataType from, DataType to) {
  static const KernelSet& kCopies = kernelSetOf(functorNamed("Identity"));
  if (from == DataType::FLOAT32 && isNarrowFloat(to)) return kCopies.narrowing[to];
  if (to == DataType::FLOAT32 && isNarrowFloat(from)) return kCopies.widening[from];
  if (from != to) return {};
  return visitSize(sizeOf(from),
                   []<class Bits>(std::type_identity<Bits>) { return kCopies.forward[kDataTypeOf<Bits>][0]; });
}

/// The kernel for the job's types, if they allow one.
DenseEntry kernelFor(const Job& job, const LoopNest& nest, int repeated) {
  const auto roundsOnce = [](const LoopOperand& operand) {
    return operand.via == operand.type || operand.via == operand.loopType;
  };
  if (!std::ranges::all_of(nest.outputs(), roundsOnce)) return {};
  if (job.loops == nullptr) {
    const bool onlyCasts = repeated == kNoInput && job.computeType == nest.inputs()[0].type;
    return onlyCasts ? copyKernel(job.computeType, nest.outputs()[0].type) : DenseEntry();
  }

  const FunctorId functor{job.loops->row};
  const int conditions = traitsOf(functor).conditions;
  const DataType stored = nest.inputs()[repeated == conditions ? job.inputCount - 1 : conditions].type;
  for (const LoopOperand& input : nest.inputs()) {
    const DataType wanted = input.slot < conditions ? DataType::BOOL : stored;
    if (!job.inputs[input.slot]->device.isHost() && (input.type != wanted || !roundsOnce(input))) return {};
  }
  for (const LoopOperand& output : nest.outputs()) {
    if (output.type != (job.termType == DataType::BOOL ? DataType::BOOL : stored)) return {};
  }
  const int variant = repeated == kNoInput ? 0 : 1 + repeated - conditions;
  if (computeType(stored) != job.computeType || (repeated != kNoInput && (variant < 1 || variant > 2))) return {};
  const KernelSet& kernels = kernelSetOf(functor);
  return (job.gradients ? kernels.gradients : kernels.forward)[stored][variant];
}

}  // namespace

std::optional<DensePass> DensePass::of(Job job) {
  const Long length = job.domain->length();
  if (job.sums(0) || job.sums(1) || length > std::numeric_limits<int>::max()) return std::nullopt;
  std::array<int, kMaxOperands> operandAt{0, 1, 2, 3, job.inputCount, job.inputCount + 1};
  if (job.loops != nullptr && kernelSetOf(FunctorId{job.loops->row}).swapsOperands) {
    std::swap(job.inputs[0], job.inputs[1]);
    std::swap(job.inputVia[0], job.inputVia[1]);
    std::swap(operandAt[0], operandAt[1]);
    if (job.uniformInput >= 0) job.uniformInput = 1 - job.uniformInput;
    if (job.gradients) {
      std::swap(job.outputs[0], job.outputs[1]);
      std::swap(job.outputVia[0], job.outputVia[1]);
      std::swap(operandAt[kMaxInputs], operandAt[kMaxInputs + 1]);
    }
  }

  const LoopNest nest(job);
  DensePass pass;
  int repeated = kNoInput;
  // The most elements that a pack may have.
  Long packLength = kBufferAlignment;
  for (const LoopOperand& operand : nest.operands()) {
    const std::optional<Repetition> repetition = repetitionOf(operand, nest);
    const bool isInput = operand.slot < kMaxInputs;
    const bool isOnHost = isInput && job.inputs[operand.slot]->device.isHost();
    if (!repetition.has_value() || (!isOnHost && !operand.isAligned())) return std::nullopt;
    const auto [period, count] = *repetition;
    pass.addresses_[operand.slot] = {operandAt[operand.slot], operand.shift};
    if (isInput) {
      pass.launch_.inputs[operand.slot] = {nullptr, 0, static_cast<uint32_t>(count), Divisor(period), Divisor(count)};
    }
    if (period > 1 || isOnHost || operand.uniform) {
      if (std::exchange(repeated, operand.slot) != kNoInput) return std::nullopt;
      if (count > 1) packLength = std::gcd(packLength, period);
    } else {
      if (count != length) {
        pass.launch_.hasRows = true;
        packLength = std::gcd(packLength, count);
      }
      packLength = std::gcd(packLength, operand.start / sizeOf(operand.type));
    }
    if (isOnHost) {
      pass.hostInput_ = operand.slot;
      pass.hostTypes_ = {operand.type, operand.via, job.computeType};
    }
  }

  pass.kernel_ = kernelFor(job, nest, repeated);
  if (pass.kernel_.launch == nullptr) return std::nullopt;
  const bool takesPacks = packLength % pass.kernel_.packLength == 0;
  if (!takesPacks && length > kLongestWithoutPacks) return std::nullopt;
  const Long span = Long{kBlockThreads} * pass.kernel_.packs * pass.kernel_.packLength;
  const Long packedBlocks = takesPacks ? length / span : 0;
  pass.launch_.length = static_cast<uint32_t>(length);
  pass.launch_.packedBlocks = static_cast<uint32_t>(packedBlocks);
  pass.launch_.attributes = job.attributes;
  pass.blocks_ = packedBlocks + divideUp(length - packedBlocks * span, kBlockThreads);
  return pass;
}

void DensePass::queue(const Bindings& bindings) const {
  DenseLaunch launch = launch_;
  for (int slot = 0; slot < kMaxOperands; ++slot) {
    const auto [operand, shift] = addresses_[slot];
    if (operand == kNoBuffer) continue;
    std::byte* address = bindings.operands[operand] + shift;
    if (slot >= kMaxInputs) {
      launch.outputs[slot - kMaxInputs] = address;
    } else if (slot == hostInput_) {
      launch.inputs[slot].bits = bitsInComputeType(address, hostTypes_[0], hostTypes_[1], hostTypes_[2]);
    } else {
      launch.inputs[slot].data = address;
    }
  }
  kernel_.launch({blocks_}, launch);
}

}  // namespace sd::cuda
