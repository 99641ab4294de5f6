#include "cuda/RowProgram.h"

#include <algorithm>
#include <bit>

#include "cuda/kernels/KernelSet.h"
#include "libnd4j/DeviceMemory.h"
#include "libnd4j/Memory.h"
#include "libnd4j/Types.h"

namespace sd::cuda {
namespace {

/// They fill the largest GPUs.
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

RowLaunch launchFor(const DenseRows& rows, Long units, int teamThreads) {
  RowLaunch launch{rows, units, std::countr_zero(static_cast<unsigned>(teamThreads)), 0};
  launch.blocks = std::min(divideUp(units, launch.teams()), kMostBlocks);
  return launch;
}

}  // namespace

void launchOnRows(FunctorId functor, DataType computeType, DenseRows rows, Device device) {
  const KernelSet& kernels = kernelSetOf(functor);
  const Long holders = divideUp(rows.length, kHeldBytes / sizeOf(computeType));
  if (kernels.runHeldRows[computeType] != nullptr && rows.inner == 1 && holders <= kBlockThreads) {
    const Long team = std::max(holders, std::min(divideUp(rows.length, kFewestRowSteps), kSectorThreads));
    return kernels.runHeldRows[computeType](launchFor(rows, rows.count(), static_cast<int>(powerOfTwoFrom(team))));
  }
  const bool reduces = kernels.mergeParts[computeType] != nullptr;
  // A thread for each of the interleaved rows reads whole lines, but few such rows would leave the GPU idle.
  const bool alone = rows.inner > 1 && (reduces || rows.count() >= kEnoughThreads / kWarpThreads);
  int team = alone ? 1 : teamFor(rows.length);
  // A reducer reads its row once, so it gains nothing from a team whose row stays in the cache.
  if (reduces && rows.count() * kWarpThreads >= kEnoughThreads) team = std::min(team, kWarpThreads);
  if (traitsOf(functor).kind == FunctorKind::Scan && team > 1) team = team < kWarpThreads ? 1 : kBlockThreads;
  if (reduces && rows.length > 0) {
    const Long worthwhile =
        std::min(divideUp(kEnoughThreads, rows.count() * team), divideUp(rows.length, kFewestPartSteps * team));
    rows.partLength = std::min(divideUp(rows.length, worthwhile), kLongestPart);
    rows.parts = divideUp(rows.length, rows.partLength);
  }
  const Long units = rows.count() * rows.parts;
  const auto states = rows.parts == 1 ? nullptr : deviceMemory().allocate(device, units * kStateBytes);
  rows.states = states.get();
  kernels.runParts[computeType](launchFor(rows, units, team));
  if (rows.parts > 1) kernels.mergeParts[computeType](launchFor(rows, rows.count(), teamFor(rows.parts)));
}

}  // namespace sd::cuda
