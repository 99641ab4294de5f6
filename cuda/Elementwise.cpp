// The elementwise kernel on a GPU.

#include <vector>

#include "cuda/Geometry.h"
#include "cuda/GpuKernel.h"
#include "cuda/kernels/KernelSet.h"
#include "libnd4j/Memory.h"
#include "libnd4j/Refuse.h"
#include "libnd4j/Types.h"

namespace sd::cuda {
namespace {

/// A hundred times what a GPU holds. It bounds the number of launches.
constexpr Long kMaxLength = Long{1} << 44;

FunctorId functorOf(const Job& job) {
  static const FunctorId kCopy = functorNamed("Identity");
  if (job.loops == nullptr) return kCopy;
  if (job.loops->row < 0)
    refuseWith(ND4J_STATUS_VALIDATION, "these kernels are the host's alone, but the arrays are on a GPU");
  return FunctorId{job.loops->row};
}

/// The same bytes, in a type of their size that kernels compute in.
Tensor asBits(const Tensor& tensor) {
  const int size = sizeOf(tensor.dataType());
  const DataType type = size == 1   ? DataType::UINT8
                        : size == 2 ? DataType::UINT16
                        : size == 4 ? DataType::FLOAT32
                                    : DataType::DOUBLE;
  return {tensor.buffer, tensor.offset, tensor.device, ShapeInfo(type, tensor.extents(), tensor.strides())};
}

/// The launches that a job comes to. Here each operand is a buffer of its own, with the operand's number, and the
/// scratch memory is one more.
class GpuElementwise final : public GpuKernel {
 public:
  GpuElementwise(const Elementwise& kernel, const Operands& operands) : GpuKernel(operands) {
    const ShapeInfo domain(DataType::BOOL, operands.domain);
    if (domain.length() > kMaxLength) refuse("a call on a GPU takes at most 2^44 elements, not ", domain.length());
    std::vector<Tensor> own(operands.inputs.begin(), operands.inputs.end());
    own.insert(own.end(), operands.outputs.begin(), operands.outputs.end());
    for (int index = 0; index < std::ssize(own); ++index) {
      if (own[index].buffer != kNoBuffer) own[index].buffer = index;
      own[index].offset = misalignments_[index] = own[index].offset & (kBufferAlignment - 1);
    }
    const ListView<Tensor> all = own;
    add(Job(kernel, {all.first(kernel.inputCount), all.last(kMaxOutputs), device()}, domain));
  }

 private:
  static constexpr int kScratch = kMaxOperands;

  /// What one of a launch's slots refers to.
  struct Source {
    int buffer = kNoBuffer;
    /// For a scalar on the host, which travels in the launch: its type, and the one that it is rounded to.
    std::optional<std::pair<DataType, DataType>> hostTypes = {};
  };

  struct PlannedLaunch {
    Launcher launcher;
    Launch argument;
    std::array<Source, kMaxOperands> sources;
    DataType computeType;
  };

  void queue(const Bindings& bindings) const override {
    for (const auto& [launcher, planned, sources, computeType] : launches_) {
      Launch argument = planned;
      for (int slot = 0; slot < kMaxOperands; ++slot) {
        const auto& [buffer, hostTypes] = sources[slot];
        LaunchOperand& operand = argument.operands[slot];
        if (buffer == kNoBuffer) continue;
        std::byte* first = buffer == kScratch ? bindings.scratch : bindings.operands[buffer];
        if (hostTypes.has_value())
          operand.constant = bitsInComputeType(first, hostTypes->first, hostTypes->second, computeType);
        operand.data = first + (operand.offset - (buffer == kScratch ? 0 : misalignments_[buffer]));
      }
      launcher(argument);
    }
  }

  Tensor scratch(const ShapeInfo& shape) {
    const Long offset = scratchBytes;
    scratchBytes += roundUp(shape.length() * sizeOf(shape.dataType()), kCacheLine);
    return {kScratch, offset, device(), shape.dense()};
  }

  /// A launch casts once on the way in and once on the way out, and has one sum. What needs more goes through scratch.
  void add(Job job) {
    for (int i = 0; i < job.inputCount; ++i) {
      const Tensor& input = *job.inputs[i];
      const DataType via = job.inputVia[i];
      if (input.device.isHost() || via == input.dataType() || via == job.computeType) continue;
      const Tensor rounded = scratch(input.shape.denseAs(via));
      add(copyJob(input, rounded));
      job.inputs[i] = &rounded;
      return add(job);
    }
    for (int i = 0; i < kMaxOutputs; ++i) {
      const Tensor* target = job.outputs[i];
      if (target == nullptr || job.outputVia[i] == target->dataType() || job.outputVia[i] == job.termType) continue;
      const Tensor rounded = scratch(target->shape.denseAs(job.outputVia[i]));
      job.outputs[i] = &rounded;
      add(job);
      return add(copyJob(rounded, *target));
    }
    if (!job.sums(0) || !job.sums(1)) return addKernel(job);

    // dx may be in the place of an input that dy still needs.
    const Tensor& target = *job.outputs[0];
    const Tensor dx = scratch(target.shape);
    Job first = job;
    first.outputs = {};
    first.setOutput(0, dx, dx.dataType());
    job.outputs[0] = nullptr;
    addKernel(first);
    addKernel(job);
    add(copyJob(dx, target));
  }

  void addKernel(Job job) {
    if (const DataType type = job.computeType; job.loops == nullptr && type != computeType(type)) {
      if (job.outputs[0]->dataType() == type)
        return addKernel(copyJob(asBits(*job.inputs[0]), asBits(*job.outputs[0])));
      job.computeType = job.termType = computeType(type);
    }
    const KernelSet& kernels = kernelSetOf(functorOf(job));
    if (kernels.swapsOperands) {
      std::swap(job.inputs[0], job.inputs[1]);
      std::swap(job.inputVia[0], job.inputVia[1]);
    }
    if (kernels.swapsOperands && job.gradients) {
      std::swap(job.outputs[0], job.outputs[1]);
      std::swap(job.outputVia[0], job.outputVia[1]);
    }
    const int outputs = (job.outputs[0] == nullptr ? 0 : 1) + (job.outputs[1] == nullptr ? 0 : 2);
    PlannedLaunch planned{
        (job.gradients ? kernels.gradients[outputs - 1] : kernels.forward)[job.computeType], {}, {}, job.computeType};

    const LoopNest nest(job);
    Geometry geometry(job, nest);
    for (const LoopOperand& operand : nest.operands()) planned.sources[operand.slot].buffer = operand.buffer;
    for (int i = 0; i < job.inputCount; ++i) {
      if (!job.inputs[i]->device.isHost()) continue;
      geometry.makeConstant(i);
      planned.sources[i].hostTypes = {job.inputs[i]->dataType(), job.inputVia[i]};
    }
    geometry.parts() > 1 ? addSumOfParts(job, nest, geometry, planned) : addLaunches(geometry, planned);
  }

  void addLaunches(const Geometry& geometry, const PlannedLaunch& planned) {
    for (const Launch& argument : geometry.launches()) launches_.emplace_back(planned).argument = argument;
  }

  /// The kernel writes parts, and a further sum, which may come in parts again, adds them up.
  void addSumOfParts(const Job& job, const LoopNest& nest, Geometry& geometry, PlannedLaunch planned) {
    const LoopOperand& output = *std::ranges::find_if(nest.outputs(), &LoopOperand::summed);
    AxisValues partExtents;
    AxisValues sumExtents;
    AxisValues sumStrides;
    const auto addAxis = [&](Long partExtent, Long sumExtent, Long stride) {
      partExtents.push_back(partExtent);
      sumExtents.push_back(sumExtent);
      sumStrides.push_back(stride / sizeOf(output.type));  // NOLINT(clang-analyzer-core.DivideZero): never 0
    };
    if (geometry.summing() == Summing::OverOuter) addAxis(geometry.parts(), 1, 0);
    for (int axis = nest.rank - 1; axis >= 0; --axis) {
      if (output.strides[axis] != 0) addAxis(nest.extents[axis], nest.extents[axis], output.strides[axis]);
    }
    if (geometry.summing() == Summing::OverInner) addAxis(geometry.parts(), 1, 0);

    const Tensor parts = scratch(ShapeInfo(sumType(job.termType), partExtents));
    geometry.redirectSums(parts.offset, parts.dataType());
    planned.sources[output.slot].buffer = kScratch;
    addLaunches(geometry, planned);

    const Tensor sums{output.buffer, output.start, device(), ShapeInfo(output.type, sumExtents, sumStrides)};
    Job total = copyJob(parts, sums);
    total.domain = &parts.shape;
    total.divisor = job.divisor;
    addKernel(total);
  }

  /// Each operand's offset within its own buffer.
  std::array<Long, kMaxOperands> misalignments_ = {};
  std::vector<PlannedLaunch> launches_;
};

const GpuRegistration<Elementwise, GpuElementwise> kElementwise;

}  // namespace

const KernelSet& kernelSetOf(FunctorId functor) {
#define SD_SHARD(SHARD) &kernelsOfShard<FunctorShard::SHARD>,
  static constexpr std::array kShards{SD_SHARDS(SD_SHARD)};
#undef SD_SHARD
  return kShards.at(shardOf(functor))()[indexOf(functor)];
}

}  // namespace sd::cuda
