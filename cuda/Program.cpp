#include "cuda/Program.h"

#include <algorithm>

#include "libnd4j/Refuse.h"
#include "libnd4j/Shapes.h"
#include "libnd4j/Types.h"

namespace sd::cuda {
namespace {

/// A hundred times what a GPU holds. It bounds the number of launches.
constexpr Long kMaxLength = Long{1} << 44;

FunctorId functorOf(const Job& job) {
  static const FunctorId kCopy = functorNamed("Identity");
  if (job.kernels == nullptr) return kCopy;
  if (job.kernels->row < 0)
    refuseWith(ND4J_STATUS_VALIDATION, "these kernels are the host's alone, but the arrays are on a GPU");
  return FunctorId{job.kernels->row};
}

/// The same bytes, in a type of their size that kernels compute in.
NDArray asBits(const NDArray& array) {
  const int size = sizeOf(array.dataType());
  const DataType type = size == 1   ? DataType::UINT8
                        : size == 2 ? DataType::UINT16
                        : size == 4 ? DataType::FLOAT32
                                    : DataType::DOUBLE;
  return {array.buffer(), ShapeInfo(type, array.extents(), array.strides()), array.device()};
}

}  // namespace

const KernelSet& kernelSetOf(FunctorId functor) {
#define SD_SHARD(SHARD) &kernelsOfShard<FunctorShard::SHARD>,
  static constexpr std::array kShards{SD_SHARDS(SD_SHARD)};
#undef SD_SHARD
  return kShards.at(shardOf(functor))()[indexOf(functor)];
}

const NDArray& Program::scratch(const ShapeInfo& shape) {
  return scratch_.emplace_back(NDArray::uninitialized(shape, device_));
}

void Program::addLaunches(Launcher launcher, const Geometry& geometry) {
  for (const Launch& launch : geometry.launches()) launches_.emplace_back(launcher, launch);
}

/// A kernel casts once on the way in and once on the way out, and has one sum. What needs more goes through scratch.
void Program::add(Job job) {
  if (job.shape->length() > kMaxLength)
    refuse("a call on a GPU takes at most 2^44 elements, not ", job.shape->length());
  for (JobArray& input : std::span(job.inputs.data(), job.inputCount)) {
    if (input.array->device().isHost() || input.via == input.array->dataType() || input.via == job.computeType)
      continue;
    const NDArray& rounded = scratch(input.array->shape().denseAs(input.via));
    add(copyJob(*input.array, rounded));
    input.array = &rounded;
  }
  for (JobArray& output : job.outputs) {
    if (output.array == nullptr || output.via == output.array->dataType() || output.via == job.termType) continue;
    const NDArray& target = *output.array;
    const NDArray& rounded = scratch(target.shape().denseAs(output.via));
    output.array = &rounded;
    add(job);
    return add(copyJob(rounded, target));
  }
  if (!isSummed(job, job.outputs[0]) || !isSummed(job, job.outputs[1])) return addKernel(job);

  // dx may be in the place of an input that dy still needs.
  const NDArray& target = *job.outputs[0].array;
  const NDArray& dx = scratch(target.shape());
  Job first = job;
  first.outputs = {JobArray{&dx, dx.dataType()}};
  job.outputs[0] = {};
  addKernel(first);
  addKernel(job);
  add(copyJob(dx, target));
}

void Program::addKernel(Job job) {
  const JobArray& source = job.inputs[0];
  const JobArray& target = job.outputs[0];
  if (job.kernels == nullptr && job.computeType != computeType(job.computeType)) {
    const DataType type = job.computeType;
    if (target.array->dataType() == type) return addKernel(copyJob(asBits(*source.array), asBits(*target.array)));
    job.computeType = job.termType = computeType(type);
  }
  const KernelSet& kernels = kernelSetOf(functorOf(job));
  if (kernels.swapsOperands) std::swap(job.inputs[0], job.inputs[1]);
  if (kernels.swapsOperands && job.gradients) std::swap(job.outputs[0], job.outputs[1]);
  const int outputs = (job.outputs[0].array == nullptr ? 0 : 1) + (job.outputs[1].array == nullptr ? 0 : 2);
  const Launcher launcher = (job.gradients ? kernels.gradients[outputs - 1] : kernels.forward)[job.computeType];

  const LoopNest plan(job);
  Geometry geometry(job, plan);
  for (int i = 0; i < job.inputCount; ++i) {
    if (job.inputs[i].array->device().isHost())
      geometry.setConstant(i, bitsInComputeType(job.inputs[i], job.computeType));
  }
  if (geometry.parts() > 1) return addSumOfParts(job, plan, geometry, launcher);
  addLaunches(launcher, geometry);
}

/// The kernel writes parts, and a further sum, which may come in parts again, adds them up.
void Program::addSumOfParts(const Job& job, const LoopNest& plan, Geometry& geometry, Launcher launcher) {
  const auto outputs = plan.outputs();
  const LoopOperand& output = *std::find_if(outputs.begin(), outputs.end(), [](const auto& one) { return one.summed; });
  AxisValues partExtents;
  AxisValues sumExtents;
  AxisValues sumStrides;
  const auto addAxis = [&](Long partExtent, Long sumExtent, Long stride) {
    partExtents.push_back(partExtent);
    sumExtents.push_back(sumExtent);
    sumStrides.push_back(stride / sizeOf(output.type));  // NOLINT(clang-analyzer-core.DivideZero): never 0
  };
  if (geometry.summing() == Summing::OverOuter) addAxis(geometry.parts(), 1, 0);
  for (int axis = plan.rank - 1; axis >= 0; --axis) {
    if (output.strides[axis] != 0) addAxis(plan.extents[axis], plan.extents[axis], output.strides[axis]);
  }
  if (geometry.summing() == Summing::OverInner) addAxis(geometry.parts(), 1, 0);

  const NDArray& parts = scratch(ShapeInfo(sumType(job.termType), partExtents));
  geometry.redirectSums(static_cast<std::byte*>(parts.buffer()), parts.dataType());
  addLaunches(launcher, geometry);

  const NDArray sums(output.data, ShapeInfo(output.type, sumExtents, sumStrides), device_);
  Job total = copyJob(parts, sums);
  total.shape = &parts.shape();
  total.divisor = job.divisor;
  addKernel(total);
}

}  // namespace sd::cuda
