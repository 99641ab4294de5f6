#include "loops/kernels/EagerLowering.h"

#include "libnd4j/ArrayInternals.h"
#include "libnd4j/DeviceMemory.h"
#include "libnd4j/InlineVector.h"
#include "libnd4j/Placement.h"
#include "libnd4j/WriteGuard.h"
#include "loops/kernels/Scratch.h"

namespace sd {
namespace {

/// All memory is taken before `initial` is copied to the output, so that a call which finds none has written nothing.
class EagerLaunch final : public OneLaunch {
 public:
  EagerLaunch(Lowering& lowering, const Operands& operands, const Tensor* initial)
      : lowering_(lowering), operands_(operands), initial_(initial) {}

  void launch(const PreparedKernel& prepared) const override {
    InlineVector<std::byte*, 8> addresses(operands_.inputs.size() + operands_.outputs.size());
    for (const Tensor& input : operands_.inputs) addresses.emplace(addressOf(input));
    for (const Tensor& output : operands_.outputs)
      addresses.emplace(output.buffer == kNoBuffer ? nullptr : addressOf(output));
    const Device device = operands_.device;
    Scratch onHost(device.isHost() ? prepared.scratchBytes : 0);
    const auto onGpu = device.isHost() ? nullptr : deviceMemory().allocate(device, prepared.scratchBytes);
    if (initial_ != nullptr) lowering_.copy(*initial_, operands_.outputs[0]);
    prepared.launch({addresses.items(), device.isHost() ? onHost.data() : onGpu.get()});
  }

 private:
  Lowering& lowering_;
  const Operands& operands_;
  const Tensor* initial_;
};

}  // namespace

Tensor EagerLowering::temporary(const ShapeInfo& shape) {
  const NDArray array = NDArray::uninitialized(shape, device);
  owners_.emplace(ArrayInternals::ownerOf(array));
  return Tensor(array).view({0, withoutGaps(shape)});
}

Tensor EagerLowering::constant(const NDArray& array) {
  const NDArray moved = placed(array, device);
  owners_.emplace(ArrayInternals::ownerOf(moved));
  return Tensor(moved);
}

void EagerLowering::runTogether(ListView<Job> jobs) {
  // Each element of one job's tensors must meet only the same element of the other's outputs.
  const auto staysInStep = [](const Job& job, const Job& other) {
    const auto isCrossed = [&](const Tensor* own) { return own != nullptr && isOverwrittenEarly(*own, other); };
    return job.domain->extents() == other.domain->extents() &&
           std::none_of(job.inputs.begin(), job.inputs.begin() + job.inputCount, isCrossed) &&
           std::ranges::none_of(job.outputs, isCrossed);
  };
  bool inBlocks = jobs.size() > 1 && device.isHost() && jobs[0].domain->length() > 0;
  for (const Job& job : jobs) {
    for (const Job& other : jobs) inBlocks = inBlocks && staysInStep(job, other);
  }
  if (!inBlocks || !runOnCpuInBlocks(jobs)) Lowering::runTogether(jobs);
}

void EagerLowering::readVerdict(const Tensor& verdict, VerdictReader reader) {
  Verdict found{};
  readOnHost(verdict, found.data());
  reader(found);
}

void EagerLowering::submit(const Job& job) { device.isHost() ? runOnCpu(job) : submitToGpu(job); }

[[gnu::noinline]] void EagerLowering::submitToGpu(const Job& job) {
  InlineVector<Tensor, kMaxInputs + kMaxOutputs> tensors(job.inputCount + kMaxOutputs);
  for (int i = 0; i < job.inputCount; ++i) tensors.emplace(*job.inputs[i]);
  for (const Tensor* output : job.outputs) tensors.emplace(output == nullptr ? Tensor::absent() : *output);
  const ListView<Tensor> all = tensors.items();
  submit(KernelOf<Elementwise>(job), {all.first(job.inputCount), all.last(kMaxOutputs), device, job.domain->extents()});
}

void EagerLowering::accumulate(const Kernel& kernel, ListView<Tensor> inputs, const Tensor& initial,
                               const Tensor& output) {
  launch(kernel, {inputs, {output}, device}, &initial);
}

[[gnu::noinline]] void EagerLowering::launch(const Kernel& kernel, const Operands& operands, const Tensor* initial) {
  kernel.prepareFor(EagerLaunch(*this, operands, initial), operands);
}

Device deviceForWork(ListView<const NDArray*> inputs, ListView<const NDArray*> outputs) {
  Placement placement;
  for (const NDArray* output : outputs) {
    if (output != nullptr) requireWritable(*output);
  }
  for (const NDArray* input : inputs) {
    if (input != nullptr && input->isTracked()) refuseUnrecorded(*input);
    placement.addInput(input);
  }
  for (const NDArray* output : outputs) placement.addOutput(output);
  return placement.device();
}

void copyArray(const NDArray& source, const NDArray& target) {
  EagerLowering(deviceForWork({&source}, {&target})).copy(Tensor(source), Tensor(target));
}

NDArray denseCopy(const NDArray& source, DataType type, char order) {
  NDArray copy = NDArray::uninitialized(
      isShapeless(source.shape()) ? ShapeInfo::shapeless(type) : ShapeInfo(type, source.extents(), order),
      source.device());
  copyArray(source, copy);
  return copy;
}

}  // namespace sd
