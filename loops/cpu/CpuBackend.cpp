#include <algorithm>
#include <array>

#include "loops/Backend.h"
#include "loops/cpu/Pass.h"
#include "loops/cpu/Scratch.h"
#include "loops/cpu/Selection.h"
#include "loops/cpu/Team.h"

namespace sd {
namespace cpu {
namespace {

/// A short job on dense arrays of the loop's own types is one call of the loop, with nothing to schedule.
bool runAtOnce(const Job& job, const Plan& plan) {
  if (plan.rank != 1 || job.kernels == nullptr || plan.length > kWorkPerThread) return false;
  if (plan.length * costOf(job) > kWorkPerThread) return false;
  std::array<void*, kMaxOperands> blocks{};
  for (const PlanOperand& operand : plan.operands()) {
    if (!isDirect(operand)) return false;
    blocks[operand.slot] = operand.data;
  }
  const StandardFloatMode mode;
  job.loop()(blocks.data(), blocks.data() + kMaxInputs, plan.length);
  return true;
}

[[gnu::noinline]] void runScheduled(const TileWork& work, const Plan& plan) {
  const Pass pass(work, plan);
  const Team team(plan.length, work.cost, pass.chunkCount());
  Scratch scratch(pass.sharedBytes() + team.size() * pass.workerBytes());
  Tasks chunks(team, pass.chunkCount());
  Tasks merges(team, pass.mergeCount());
  const auto workerFor = [&](int member) {
    return Pass::Worker(pass, scratch.data(), scratch.data() + pass.sharedBytes() + member * pass.workerBytes());
  };
  const auto compute = [&](int member) {
    Pass::Worker worker = workerFor(member);
    chunks.share(member, [&](Long chunk) { worker.runChunk(chunk); });
  };
  if (pass.mergeCount() == 0) return team.run(compute);
  team.run(compute, [&](int member) {
    Pass::Worker worker = workerFor(member);
    merges.share(member, [&](Long task) { worker.merge(task); });
  });
}

class CpuBackend final : public Backend {
 public:
  [[gnu::flatten]] void run(const Job& job, Device /*device*/) const override {
    const Plan plan(job);
    if (!runAtOnce(job, plan)) runScheduled({nullptr, job.loop(), costOf(job), sizeOf(job.computeType)}, plan);
  }

  void selectRank(const NDArray& rows, Long rank, const NDArray& selected) const override {
    constexpr Long kCost = 8;
    const Long count = rows.sizeAt(0);
    const Long length = rows.sizeAt(1);
    const Long size = sizeOf(rows.dataType());
    const Long rowsPerTask = divideUp(kWorkPerThread / kCost, length);
    const Long tasks = divideUp(count, rowsPerTask);
    const Long workBytes = roundUp(selectionWorkLength(length) * size, kCacheLine);
    const Selector select = selectorFor(rows.dataType());
    const Team team(rows.lengthOf(), kCost, tasks);
    Scratch scratch(team.size() * workBytes);
    Tasks batches(team, tasks);
    team.run([&](int member) {
      batches.share(member, [&](Long task) {
        for (Long row = task * rowsPerTask; row < std::min(count, (task + 1) * rowsPerTask); ++row) {
          select(static_cast<const std::byte*>(rows.buffer()) + row * length * size, length, rank,
                 scratch.data() + member * workBytes, static_cast<std::byte*>(selected.buffer()) + row * size);
        }
      });
    });
  }
};

}  // namespace

void run(const BlockProgram& program, const Plan& plan) {
  runScheduled({&program, nullptr, program.cost, program.widest}, plan);
}

}  // namespace cpu

const Backend& cpuBackend() {
  static constinit const cpu::CpuBackend backend;
  return backend;
}

}  // namespace sd
