// The elementwise kernel on the CPU.

#include <hwy/targets.h>

#include <cstring>

#include "libnd4j/InlineVector.h"
#include "loops/cpu/ShardKernels.h"
#include "loops/cpu/elementwise/Converters.h"
#include "loops/cpu/elementwise/DenseCall.h"
#include "loops/cpu/elementwise/TiledPass.h"
#include "loops/math/ShortExponents.h"
#include "sd/Runtime.h"

namespace sd {
namespace cpu {
namespace {

using JobAddresses = std::array<std::byte*, kMaxOperands>;

JobAddresses addressesOf(const Job& job) {
  JobAddresses addresses;
  for (int i = 0; i < job.inputCount; ++i) addresses[i] = addressOf(*job.inputs[i]);
  for (int i = 0; i < kMaxOutputs; ++i)
    addresses[job.inputCount + i] = job.outputs[i] == nullptr ? nullptr : addressOf(*job.outputs[i]);
  return addresses;
}

/// Whether the job is short enough for one call of the loop, with nothing to schedule.
bool isOneCall(const Job& job, Long cost) {
  const Long length = job.domain->length();
  return length <= kWorkPerThread && length * cost <= kWorkPerThread &&
         (job.loops == nullptr ? DenseCall::isOneCopy(job) : DenseCall::suits(job, job.domain->order()));
}

void runOneCall(const Elementwise& kernel, std::byte* const* operands, Long length) {
  const StandardFloatMode mode;
  if (kernel.loops != nullptr) return DenseCall(kernel, operands).run(length);
  if (kernel.outputVia[0] != kernel.computeType)
    return converterFor(kernel.computeType, kernel.outputVia[0])(operands[0], operands[1], length);
  std::memmove(operands[1], operands[0], length * sizeOf(kernel.computeType));
}

/// A core of Intel's servers writes past the caches more slowly than through them.
bool streamsSlowly() {
#if HWY_ARCH_X86
  return __builtin_cpu_is("intel") != 0 && std::string_view(instructionSet()) == hwy::TargetName(HWY_AVX3);
#else
  return false;
#endif
}

/// A job whose tensors overflow a large cache leaves little there that the next could use. In place, the output's lines
/// are read anyway.
bool shouldStream(const Job& job) {
  constexpr Long kStreamedBytes = Long{40} << 20;
  const Tensor& output = *job.outputs[0];
  Long bytes = output.length() * sizeOf(output.dataType());
  for (const Tensor* input : std::span(job.inputs).first(job.inputCount)) {
    if (input->buffer == output.buffer && input->offset == output.offset) return false;
    if (bytes < kStreamedBytes) bytes += input->length() * sizeOf(input->dataType());
  }
  return bytes >= kStreamedBytes && !streamsSlowly();
}

UnpackedLoop unpackedLoopOf(const Elementwise& kernel) {
  if (kernel.loops == nullptr) {
    // Only the size of a copy's elements matters.
    static const FunctorId kCopy = functorNamed("Identity");
    const int size = sizeOf(kernel.computeType);
    return size < 4 ? nullptr : loopsOf(kCopy).unpackedLoops[size == 4 ? DataType::FLOAT32 : DataType::DOUBLE];
  }
  if (kernel.loops->row < 0 || kernel.gradients) return nullptr;
  return loopsOf(FunctorId{kernel.loops->row}).unpackedLoops[kernel.computeType];
}

TileWork tileWorkOf(const Job& job, Long cost, const Attributes& attributes) {
  TileWork work{nullptr, job.loop(), cost, sizeOf(job.computeType)};
  work.attributes = &attributes;
  work.unpackedLoop = unpackedLoopOf(job);
  work.streams = work.unpackedLoop != nullptr && shouldStream(job);
  return work;
}

[[gnu::noinline]] void runTiled(const Job& job, Long cost) {
  TiledPass(tileWorkOf(job, cost, job.attributes), job).run(addressesOf(job).data());
}

void runAtCost(const Job& job, Long cost) {
  isOneCall(job, cost) ? runOneCall(job, addressesOf(job).data(), job.domain->length()) : runTiled(job, cost);
}

/// A uniform input is converted once, and its value tells what the job costs.
[[gnu::noinline]] void runWithUniformInput(Job job) {
  const int input = job.uniformInput;
  const Tensor& given = *job.inputs[input];
  uint64_t bits = bitsInComputeType(addressOf(given), given.dataType(), job.inputVia[input], job.computeType);
  const Tensor converted{kAddressSpace, reinterpret_cast<intptr_t>(&bits), Device::host(),
                         ShapeInfo(job.computeType, {})};
  job.inputs[input] = &converted;
  job.inputVia[input] = job.computeType;
  double value = 0;
  converterFor(job.computeType, DataType::DOUBLE)(&bits, &value, 1);
  const bool isShort = visitShortExponent(value, [](int /*halves*/) {});
  runAtCost(job, isShort ? costOf(job) / job.loops->cost * kShortPowCost : costOf(job));
}

class PreparedElementwise final : public PreparedKernel {
 public:
  PreparedElementwise(const Elementwise& kernel, const Operands& operands) : kernel_(kernel) {
    // A uniform input's value comes only with a launch, so it is converted and broadcast like any other.
    kernel_.uniformInput = -1;
    const ShapeInfo domain(DataType::BOOL, operands.domain);
    const Job job(kernel_, operands, domain);
    length_ = domain.length();
    if (isOneCall(job, costOf(job))) return;
    pass_ = std::make_unique<TiledPass>(tileWorkOf(job, costOf(job), kernel_.attributes), job);
    scratchBytes = pass_->scratchBytes();
  }

  void launch(const Bindings& bindings) const override {
    if (pass_ != nullptr) return pass_->run(bindings.operands.data(), bindings.scratch);
    runOneCall(kernel_, bindings.operands.data(), length_);
  }

 private:
  Elementwise kernel_;
  Long length_;
  /// Null for one call of the loop.
  std::unique_ptr<TiledPass> pass_;
};

const Registration<Elementwise, PreparedElementwise> kElementwise;

}  // namespace
}  // namespace cpu

[[gnu::flatten]] void runOnCpu(const Job& job) {
  job.uniformInput >= 0 ? cpu::runWithUniformInput(job) : cpu::runAtCost(job, costOf(job));
}

bool runOnCpuInBlocks(ListView<Job> jobs) {
  InlineVector<cpu::DenseCall, 6> calls(jobs.size());
  Long cost = 0;
  for (const Job& job : jobs) {
    if (!cpu::DenseCall::suits(job, jobs[0].domain->order())) return false;
    calls.emplace(job, cpu::addressesOf(job).data());
    cost += costOf(job);
  }
  // Short blocks keep all the tensors streaming from memory at once.
  constexpr Long kBlockLength = 256;
  const Long length = jobs[0].domain->length();
  cpu::shareTasks(divideUp(length, kBlockLength), length, cost, [&](Long block) {
    const Long first = block * kBlockLength;
    for (const cpu::DenseCall& call : calls.items()) call.run(first, std::min(kBlockLength, length - first));
  });
  return true;
}

uint64_t bitsInComputeType(const std::byte* element, DataType type, DataType via, DataType computeType) {
  uint64_t bits = 0;
  std::memcpy(&bits, element, sizeOf(type));
  for (const DataType next : {via, computeType}) {
    if (next == type) continue;
    const cpu::StandardFloatMode mode;
    const uint64_t before = std::exchange(bits, 0);
    cpu::converterFor(std::exchange(type, next), next)(&before, &bits, 1);
  }
  return bits;
}

}  // namespace sd
