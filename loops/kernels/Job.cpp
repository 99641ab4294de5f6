#include "loops/kernels/Job.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "libnd4j/DeviceMemory.h"
#include "libnd4j/Overlap.h"
#include "libnd4j/Placement.h"
#include "libnd4j/Refuse.h"
#include "libnd4j/Shapes.h"
#include "libnd4j/Types.h"
#include "libnd4j/WriteGuard.h"
#include "loops/kernels/Backend.h"

namespace sd {
namespace {

/// An output may be the very same window as an input: each block of it is read before that block is written.
bool isOverwrittenEarly(const NDArray& input, const Job& job) {
  return std::any_of(job.outputs.begin(), job.outputs.end(), [&](const JobArray& output) {
    return output.array != nullptr && mayOverlap(input, *output.array) && !sameView(input, *output.array);
  });
}

/// Runs the job on a copy of one input, in which a broadcast element is stored only once.
[[gnu::noinline]] void runOnSnapshot(Job job, int input) {
  const NDArray& array = *job.inputs[input].array;
  AxisValues distinct(array.extents());
  for (int axis = 0; axis < array.rankOf(); ++axis) {
    if (array.strides()[axis] == 0) distinct[axis] = 1;
  }
  const NDArray snapshot =
      denseCopy(array.view(distinct, array.strides()), array.dataType(), array.ordering()).broadcastTo(array.extents());
  for (JobArray& reader : std::span(job.inputs).first(job.inputCount)) {
    if (reader.array == &array) reader.array = &snapshot;
  }
  run(job);
}

[[gnu::noinline]] void writeEmptySums(const Job& job) {
  const double sum = job.divisor == 0 ? std::numeric_limits<double>::quiet_NaN() : 0;
  for (const JobArray& output : job.outputs) {
    if (output.array != nullptr && !output.array->isEmpty()) fillArray(*output.array, sum);
  }
}

void requireAccess(const Job& job) {
  for (const JobArray& output : job.outputs) {
    if (output.array != nullptr) requireWritable(*output.array);
  }
  for (int i = 0; i < job.inputCount; ++i) {
    if (job.inputs[i].array->isTracked()) refuseUnrecorded(*job.inputs[i].array);
  }
}

/// Whether each element of one job's arrays meets only the same element of the other's outputs.
bool staysInStep(const Job& job, const Job& other) {
  const auto isCrossed = [&](const JobArray& own) {
    return own.array != nullptr && isOverwrittenEarly(*own.array, other);
  };
  return job.shape->extents() == other.shape->extents() &&
         std::none_of(job.inputs.begin(), job.inputs.begin() + job.inputCount, isCrossed) &&
         std::none_of(job.outputs.begin(), job.outputs.end(), isCrossed);
}

}  // namespace

const Backend& backendFor(Device device) {
  if (device.isHost()) return cpuBackend();
  deviceMemory();  // It refuses in the CPU library.
  return *linkedDeviceBackend();
}

Device Job::device() const {
  bool onHost = true;
  for (int i = 0; i < inputCount; ++i) onHost &= inputs[i].array->device().isHost();
  for (const JobArray& output : outputs) onHost &= output.array == nullptr || output.array->device().isHost();
  if (onHost) return Device::host();
  Placement placement;
  for (int i = 0; i < inputCount; ++i) placement.addInput(inputs[i].array);
  for (const JobArray& output : outputs) placement.addOutput(output.array);
  return placement.device();
}

bool isSummed(const Job& job, const JobArray& output) {
  return output.array != nullptr && (output.array->lengthOf() != job.shape->length() || job.divisor != 1);
}

bool readsInput(const Job& job, int input) {
  if (!job.gradients || input == job.inputCount - 1) return true;
  int reads = 0;
  for (int i = 0; i < kMaxOutputs; ++i) {
    if (job.outputs[i].array != nullptr) reads |= job.kernels->gradientReads[i];
  }
  return (reads >> input & 1) != 0;
}

Long costOf(const Kernels* kernels, bool gradients, DataType computeType) {
  const Long cost = kernels == nullptr ? 1 : kernels->cost;
  return cost * (gradients ? 2 : 1) * (sizeOf(computeType) == 8 ? 2 : 1);
}

void requireDistinctElements(ListView<const NDArray*> outputs) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i] == nullptr) continue;
    if (overlapsItself(*outputs[i])) refuse("output ", i, " overlaps itself: its strides are ", outputs[i]->strides());
    for (size_t j = 0; j < i; ++j) {
      if (outputs[j] != nullptr && overlap(*outputs[i], *outputs[j])) refuse("outputs ", j, " and ", i, " overlap");
    }
  }
}

[[gnu::flatten, gnu::noinline]] void run(const Job& job) {
  if (job.outputs[0].array == nullptr && job.outputs[1].array == nullptr) return;
  requireAccess(job);
  const Device device = job.device();
  if (job.outputs[1].array != nullptr || !job.outputs[0].array->shape().isContiguous())
    requireDistinctElements({job.outputs[0].array, job.outputs[1].array});
  if (job.shape->length() == 0) return writeEmptySums(job);
  for (int i = 0; i < job.inputCount; ++i) {
    if (isOverwrittenEarly(*job.inputs[i].array, job)) return runOnSnapshot(job, i);
  }
  backendFor(device).run(job, device);
}

void runInTurn(ListView<Job> jobs) {
  bool inBlocks = jobs.size() > 1;
  for (const Job& job : jobs) {
    requireAccess(job);
    inBlocks = job.device().isHost() && inBlocks && job.shape->length() > 0;
    for (const Job& other : jobs) inBlocks = inBlocks && staysInStep(job, other);
  }
  if (inBlocks && cpuBackend().runInBlocks(jobs)) return;
  for (const Job& job : jobs) run(job);
}

Job copyJob(const NDArray& source, const NDArray& target) {
  Job job(nullptr, target.shape());
  job.computeType = job.termType = source.dataType();
  job.inputs[job.inputCount++] = {&source, source.dataType()};
  job.outputs[0] = {&target, target.dataType()};
  return job;
}

void fillArray(const NDArray& target, double value) {
  copyArray(NDArray(&value, ShapeInfo(DataType::DOUBLE, {})), target);
}

Job sumJob(const NDArray& source, const NDArray& target, bool asFloats, Long divisor) {
  const DataType type = source.dataType();
  Job job = copyJob(source, target);
  job.computeType = asFloats && !isFloat(type) ? DataType::DOUBLE : addingType(type);
  job.termType = job.computeType;
  job.shape = &source.shape();
  job.divisor = static_cast<double>(divisor);
  return job;
}

[[gnu::noinline]] uint64_t bitsInComputeType(const JobArray& input, DataType computeType) {
  uint64_t bits = 0;
  if (input.array->dataType() == computeType && input.via == computeType) {
    std::memcpy(&bits, input.array->buffer(), sizeOf(computeType));
    return bits;
  }
  const NDArray converted(&bits, ShapeInfo(computeType, {}));
  Job job = copyJob(*input.array, converted);
  job.outputs[0].via = input.via;
  run(job);
  return bits;
}

NDArray denseCopy(const NDArray& source, DataType type, char order) {
  NDArray copy = NDArray::uninitialized(
      isShapeless(source.shape()) ? ShapeInfo::shapeless(type) : ShapeInfo(type, source.extents(), order),
      source.device());
  copyArray(source, copy);
  return copy;
}

}  // namespace sd
