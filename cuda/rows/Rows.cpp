// The rows kernel on a GPU.

#include "loops/kernels/Rows.h"

#include <algorithm>
#include <bit>

#include "cuda/kernels/KernelSet.h"
#include "cuda/rows/RowLaunch.h"
#include "cuda/runtime/GpuKernel.h"
#include "libnd4j/Memory.h"

namespace sd::cuda {
namespace {

/// This many threads fill the largest GPUs.
constexpr Long kEnoughThreads = Long{1} << 18;
/// A thread that took fewer elements would have too few bytes in flight, and spend its time on combining states.
constexpr Long kFewestSteps = 16;
constexpr Long kFewestPartSteps = 64;
/// The parts that a member of the last team merges, one after another.
constexpr Long kMostMerged = 16;
/// Their float32 elements fill one 32-byte sector of memory.
constexpr Long kSectorThreads = 8;

int exponentOf(Long powerOfTwo) { return std::countr_zero(static_cast<uint64_t>(powerOfTwo)); }

/// Up to a warp for a row, and more only if a member would otherwise have over `mostSteps` elements.
Long teamFor(Long length, Long mostSteps, bool inPacks) {
  const Long fillingSectors = inPacks ? 1 : std::min(divideUp(length, 4), kSectorThreads);
  const Long inWarp = std::min<Long>(divideUp(length, kFewestSteps), kWarpThreads);
  return powerOfTwoFrom(std::max({fillingSectors, inWarp, divideUp(length, mostSteps)}));
}

class GpuRows final : public GpuKernel {
 public:
  GpuRows(const Rows& kernel, const Operands& operands) : GpuKernel(operands), kernel_(kernel) {
    const KernelSet& kernels = kernelSetOf(kernel.functor);
    const DenseRows& rows = kernel_.rows;
    const int variant = kernel.takesPacks ? 1 : 0;
    const int held = heldPlaces(kernel.inputCount * sizeOf(kernel.computeType), kernel.takesPacks);
    const Long holders = teamFor(rows.length, held, kernel.takesPacks);
    run_ = kernels.heldRows[kernel.computeType][variant];
    if (run_ != nullptr && rows.inner == 1 && holders <= kMostHolders) {
      setTeams(holders, 1);
      return;
    }
    run_ = kernels.streamedRows[kernel.computeType][variant];
    // Interleaved rows are read a warp wide, or a sector wide if there are few.
    const Long spacing = std::min(powerOfTwoFrom(rows.inner), rows.count() < 1024 ? kSectorThreads : kWarpThreads);
    // Many rows fill the GPU with small teams. A row functor's team is large, so that its row stays in the cache.
    const bool readsOnce = traitsOf(kernel.functor).kind != FunctorKind::Row;
    const Long filling = std::max(powerOfTwoFrom(divideUp(kEnoughThreads, rows.count())), kWarpThreads / spacing);
    const Long largest = std::min(readsOnce || rows.inner > 1 ? filling : kBlockThreads, kBlockThreads / spacing);
    setTeams(std::min(teamFor(rows.length, kFewestSteps, kernel.takesPacks || rows.inner > 1), largest), spacing);
    if (traitsOf(kernel.functor).kind == FunctorKind::Reducer && rows.length > 0) cutIntoParts();
  }

 private:
  void setTeams(Long size, Long spacing) {
    launch_.team = {exponentOf(size), exponentOf(spacing)};
    grid_ = launch_.team.grid(0);
    launch_.rowsPerBlock = grid_.threads >> launch_.team.sizeBits;
    grid_.blocks = divideUp(kernel_.rows.count(), launch_.rowsPerBlock);
    launch_.tiles = static_cast<uint32_t>(grid_.blocks);
  }

  void cutIntoParts() {
    DenseRows& rows = kernel_.rows;
    const Long size = Long{1} << launch_.team.sizeBits;
    const Long worthwhile = std::min({divideUp(kEnoughThreads, rows.count() * size),
                                      divideUp(rows.length, kFewestPartSteps * size), kMostMerged * size});
    rows.partLength = std::min(roundUp(divideUp(rows.length, worthwhile), kFewestSteps * size), kLongestPart);
    rows.parts = divideUp(rows.length, rows.partLength);
    if (rows.parts == 1) return;
    grid_.blocks *= rows.parts;
    scratchBytes = stateBytes() + launch_.tiles * Long{sizeof(uint32_t)};
  }

  Long stateBytes() const { return kernel_.rows.count() * kernel_.rows.parts * kStateBytes; }

  void queue(const Bindings& bindings) const override {
    RowLaunch launch = launch_;
    launch.rows = kernel_.bound(bindings);
    launch.types = kernel_.storedTypes;
    if (launch.rows.parts > 1) {
      launch.counters = reinterpret_cast<uint32_t*>(bindings.scratch + stateBytes());
      clearCounters(launch.counters, launch.tiles);
    }
    run_(grid_, launch);
  }

  Rows kernel_;
  RowEntries::value_type run_;
  RowLaunch launch_{};
  Grid grid_{};
};

const GpuRegistration<Rows, GpuRows> kRows;

}  // namespace
}  // namespace sd::cuda
