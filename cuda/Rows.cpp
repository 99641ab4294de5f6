// The rows kernel on a GPU.

#include <algorithm>
#include <bit>

#include "cuda/GpuKernel.h"
#include "cuda/kernels/KernelSet.h"
#include "libnd4j/Memory.h"
#include "libnd4j/Types.h"
#include "loops/kernels/Rows.h"

namespace sd::cuda {
namespace {

/// This many threads fill the largest GPUs.
constexpr Long kEnoughThreads = Long{1} << 18;
/// A thread that took fewer elements would spend its time on combining states.
constexpr Long kFewestRowSteps = 4;
constexpr Long kFewestPartSteps = 32;
constexpr Long kMostBlocks = Long{1} << 20;
/// Their float32 elements fill one 32-byte sector of memory.
constexpr Long kSectorThreads = 8;

/// A warp keeps its loads coalesced, and more warps leave each thread one batch.
int teamFor(Long length) {
  const Long wanted =
      std::max(std::min(divideUp(length, kFewestRowSteps), Long{kWarpThreads}), divideUp(length, kRowBatch));
  return static_cast<int>(powerOfTwoFrom(std::min(wanted, Long{kBlockThreads})));
}

class GpuRows final : public GpuKernel {
 public:
  GpuRows(const Rows& kernel, const Operands& operands) : GpuKernel(operands), kernel_(kernel) {
    const KernelSet& kernels = kernelSetOf(kernel.functor);
    const DataType type = kernel.computeType;
    DenseRows& rows = kernel_.rows;
    const Long holders = divideUp(rows.length, kHeldBytes / sizeOf(type));
    if (kernels.runHeldRows[type] != nullptr && rows.inner == 1 && holders <= kBlockThreads) {
      run_ = kernels.runHeldRows[type];
      team_ = static_cast<int>(
          powerOfTwoFrom(std::max(holders, std::min(divideUp(rows.length, kFewestRowSteps), kSectorThreads))));
      return;
    }

    run_ = kernels.runParts[type];
    merge_ = kernels.mergeParts[type];
    const bool reduces = merge_ != nullptr;
    // A thread for each of the interleaved rows reads whole lines, but few such rows would leave the GPU idle.
    const bool alone = rows.inner > 1 && (reduces || rows.count() >= kEnoughThreads / kWarpThreads);
    team_ = alone ? 1 : teamFor(rows.length);
    // A reducer reads its row once, so it gains nothing from a team whose row stays in the cache.
    if (reduces && rows.count() * kWarpThreads >= kEnoughThreads) team_ = std::min(team_, kWarpThreads);
    if (traitsOf(kernel.functor).kind == FunctorKind::Scan && team_ > 1)
      team_ = team_ < kWarpThreads ? 1 : kBlockThreads;
    if (!reduces || rows.length == 0) return;
    const Long worthwhile =
        std::min(divideUp(kEnoughThreads, rows.count() * team_), divideUp(rows.length, kFewestPartSteps * team_));
    rows.partLength = std::min(divideUp(rows.length, worthwhile), kLongestPart);
    rows.parts = divideUp(rows.length, rows.partLength);
    scratchBytes = rows.parts == 1 ? 0 : rows.count() * rows.parts * kStateBytes;
  }

 private:
  void queue(const Bindings& bindings) const override {
    const DenseRows rows = kernel_.bound(bindings);
    run_(launchFor(rows, rows.count() * rows.parts, team_));
    if (rows.parts > 1) merge_(launchFor(rows, rows.count(), teamFor(rows.parts)));
  }

  static RowLaunch launchFor(const DenseRows& rows, Long units, int teamThreads) {
    RowLaunch launch{rows, units, std::countr_zero(static_cast<unsigned>(teamThreads)), 0};
    launch.blocks = std::min(divideUp(units, launch.teams()), kMostBlocks);
    return launch;
  }

  Rows kernel_;
  RowLauncher run_;
  RowLauncher merge_ = nullptr;
  /// The threads that share a row, or a part of one.
  int team_;
};

const GpuRegistration<Rows, GpuRows> kRows;

}  // namespace
}  // namespace sd::cuda
