#include <hwy/cache_control.h>
#include <hwy/targets.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "libnd4j/InlineVector.h"
#include "loops/cpu/IndexPass.h"
#include "loops/cpu/Scratch.h"
#include "loops/cpu/ShardKernels.h"
#include "loops/cpu/WindowPass.h"
#include "loops/cpu/elementwise/DenseCall.h"
#include "loops/cpu/elementwise/Pass.h"
#include "loops/cpu/products/ProductPass.h"
#include "loops/cpu/rows/RowPass.h"
#include "loops/cpu/threads/Team.h"
#include "loops/kernels/Backend.h"
#include "loops/math/ShortExponents.h"
#include "sd/NDArray.h"
#include "sd/Runtime.h"

namespace sd {
namespace cpu {
namespace {

/// A short job may be one call of the loop, with nothing to schedule.
bool runAtOnce(const Job& job, Long cost) {
  const Long length = job.shape->length();
  if (length > kWorkPerThread || length * cost > kWorkPerThread) return false;
  const DenseCall call(job, job.shape->order());
  if (!call.isPossible()) return false;
  const StandardFloatMode mode;
  call.runAll();
  return true;
}

[[gnu::noinline]] void runScheduled(const TileWork& work, const LoopNest& plan) {
  const Pass pass(work, plan);
  Team team(plan.length, work.cost, pass.chunkCount());
  // Loops prefetch past their blocks, which must not take lines from another thread.
  constexpr Long kGap = 4096;
  const Long spacing = pass.workerBytes() + (team.size() > 1 ? kGap : 0);
  Scratch scratch(pass.sharedBytes() + team.size() * spacing);
  Tasks chunks(team, pass.chunkCount());
  Tasks merges(team, pass.mergeCount());
  const auto workerFor = [&](int member) {
    return Pass::Worker(pass, scratch.data(), scratch.data() + pass.sharedBytes() + member * spacing);
  };
  team.run([&](int member) {
    Pass::Worker worker = workerFor(member);
    chunks.share(member, [&](Long chunk) { worker.runChunk(chunk); });
    if (work.streams) hwy::FlushStream();
  });
  const auto merge = [&](int member) {
    Pass::Worker worker = workerFor(member);
    merges.share(member, [&](Long task) { worker.merge(task); });
  };
  if (pass.mergeCount() > 0) team.run(merge);
}

/// A core of Intel's servers writes past the caches more slowly than through them.
bool streamsSlowly() {
#if HWY_ARCH_X86
  return __builtin_cpu_is("intel") != 0 && std::string_view(instructionSet()) == hwy::TargetName(HWY_AVX3);
#else
  return false;
#endif
}

/// A job whose arrays overflow a large cache leaves little there that the next could use. In place, the
/// output's lines are read anyway.
bool shouldStream(const Job& job) {
  constexpr Long kStreamedBytes = Long{40} << 20;
  const NDArray& output = *job.outputs[0].array;
  Long bytes = output.lengthOf() * sizeOf(output.dataType());
  for (const JobArray& input : std::span(job.inputs).first(job.inputCount)) {
    if (input.array->buffer() == output.buffer()) return false;
    if (bytes < kStreamedBytes) bytes += input.array->lengthOf() * sizeOf(input.array->dataType());
  }
  return bytes >= kStreamedBytes && !streamsSlowly();
}

UnpackedLoop unpackedLoopOf(const Job& job) {
  if (job.kernels == nullptr) {
    // Only the size of a copy's elements matters.
    static const FunctorId kCopy = functorNamed("Identity");
    const int size = sizeOf(job.computeType);
    return size < 4 ? nullptr : loopsOf(kCopy).unpackedLoops[size == 4 ? DataType::FLOAT32 : DataType::DOUBLE];
  }
  if (job.kernels->row < 0 || job.gradients) return nullptr;
  return loopsOf(FunctorId{job.kernels->row}).unpackedLoops[job.computeType];
}

[[gnu::noinline]] void runScheduled(const Job& job, Long cost) {
  TileWork work{nullptr, job.loop(), cost, sizeOf(job.computeType)};
  work.attributes = &job.attributes;
  work.unpackedLoop = unpackedLoopOf(job);
  work.streams = work.unpackedLoop != nullptr && shouldStream(job);
  runScheduled(work, LoopNest(job));
}

/// A uniform input is converted once, and its value tells what the job costs.
[[gnu::noinline]] void runWithUniformInput(Job job, int input) {
  uint64_t bits = bitsInComputeType(job.inputs[input], job.computeType);
  const NDArray converted(&bits, ShapeInfo(job.computeType, {}));
  job.inputs[input] = {&converted, job.computeType, true};
  double value = 0;
  converterFor(job.computeType, DataType::DOUBLE)(&bits, &value, 1);
  const bool isShort = visitShortExponent(value, [](int /*halves*/) {});
  const Long cost = isShort ? costOf(job) / job.kernels->cost * kShortPowCost : costOf(job);
  if (!runAtOnce(job, cost)) runScheduled(job, cost);
}

class CompiledProgram final : public CompiledJob {
 public:
  explicit CompiledProgram(const FusedJob& job) : program_(job) {}

  void run(const LoopNest& plan) const override {
    runScheduled({&program_, nullptr, program_.cost, program_.widest}, plan);
  }

 private:
  BlockProgram program_;
};

class CpuBackend final : public Backend {
 public:
  [[gnu::flatten]] void run(const Job& job, Device /*device*/) const override {
    for (int i = 0; i < job.inputCount; ++i) {
      if (job.inputs[i].uniform) return runWithUniformInput(job, i);
    }
    const Long cost = costOf(job);
    if (!runAtOnce(job, cost)) runScheduled(job, cost);
  }

  bool runInBlocks(ListView<Job> jobs) const override {
    InlineVector<DenseCall, 3> calls(jobs.size());
    Long cost = 0;
    for (const Job& job : jobs) {
      if (!calls.emplace(job, jobs[0].shape->order()).isPossible()) return false;
      cost += costOf(job);
    }
    // Short blocks keep all the arrays streaming from memory at once.
    constexpr Long kBlockLength = 256;
    const Long length = jobs[0].shape->length();
    shareTasks(divideUp(length, kBlockLength), length, cost, [&](Long block) {
      const Long first = block * kBlockLength;
      for (const DenseCall& call : calls.items()) call.run(first, std::min(kBlockLength, length - first));
    });
    return true;
  }

  void run(FunctorId functor, DataType computeType, DenseRows rows, Device /*device*/) const override {
    runRows(functor, computeType, rows);
  }

  void run(const Products& products, Device /*device*/) const override { runProducts(products); }

  void run(const IndexedRows& rows, Device /*device*/) const override { runIndexed(rows); }

  void run(const Pooling& pooling, Device /*device*/) const override { runPooling(pooling); }

  void run(const Folding& folding, Device /*device*/) const override { runFolding(folding); }

  FusedCompiler fusedCompiler() const override {
    return [](const FusedJob& job) -> std::unique_ptr<CompiledJob> { return std::make_unique<CompiledProgram>(job); };
  }

  void selectRank(const NDArray& rows, Long rank, const NDArray& selected) const override {
    cpu::selectRank(rows.buffer(), rows.dataType(), rows.sizeAt(0), rows.sizeAt(1), rank, selected.buffer());
  }
};

}  // namespace
}  // namespace cpu

const Backend& cpuBackend() {
  static constinit const cpu::CpuBackend backend;
  return backend;
}

}  // namespace sd
