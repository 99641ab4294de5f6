// The twin of cuda/kernels/ShardKernels.cu: the same phases, with loops for the threads, the barrier and CUB.
#include <cstring>
#include <span>
#include <vector>

#include "cuda/Runtime.h"
#include "cuda/kernels/ShardKernels.h"
#include "standin/StandIn.h"

namespace sd::cuda {
namespace {

template <class Sum>
Sum sumOf(std::span<const Sum> values) {
  if (values.size() == 1) return values[0];
  return sumOf(values.first(values.size() / 2)) + sumOf(values.last(values.size() / 2));
}

template <class Sum>
using Sums = std::array<Sum, kBlockThreads>;

/// A kernel's phases, with their types erased, so that the loops around them exist only once.
template <class Sum>
struct Phases {
  void (*compute)(const Launch&, uint32_t block, int thread, Sums<Sum>* shared);
  int (*sumCount)(const Launch&);
  void (*writeSum)(const Launch&, uint32_t block, int thread, int which, Sum sum);
  size_t sharedRows;
};

template <class Sum>
void runBlock(const Phases<Sum>& phases, const Launch& launch, uint32_t block, bool backwards) {
  const bool sums = launch.summing != Summing::None;
  Sums<Sum> garbage;
  std::memset(garbage.data(), 0xfe, sizeof garbage);
  std::vector<Sums<Sum>> shared(sums ? phases.sharedRows : 0, garbage);
  for (int i = 0; i < kBlockThreads; ++i) {
    phases.compute(launch, block, backwards ? kBlockThreads - 1 - i : i, shared.data());
    if ((i + 1) % kWarpThreads == 0) standin::endWarp();
  }
  if (!sums) return;
  const int segment = launch.segmentThreads();
  if (phases.writeSum == nullptr) throw std::runtime_error("a sum in a kernel that has none");
  if (segment > kWarpThreads && segment != kBlockThreads) throw std::runtime_error("a segment that CUB cannot sum");
  for (int which = 0; which < phases.sumCount(launch); ++which) {
    const std::span<const Sum> values = shared.at(which);
    for (int thread = 0; thread < kBlockThreads; ++thread) {
      // CUB gives the sum to a segment's first thread alone.
      const Sum sum = thread % segment == 0 ? sumOf(values.subspan(thread, segment)) : garbage[0];
      phases.writeSum(launch, block, thread, which, sum);
    }
  }
  standin::endWarp();
}

template <class Sum>
void enqueue(const Phases<Sum>& phases, const Launch& launch) {
  standin::launch(stream(), launch.blocks,
                  [=](uint32_t block, bool backwards) { runBlock(phases, launch, block, backwards); });
  check(cudaGetLastError(), "launch a kernel");
}

/// All of a team's threads at once. Between two calls they do the same, so that code runs only once.
struct SerialTeam {
  int size;

  template <class Value>
  using Own = std::array<Value, kBlockThreads>;

  template <class Work>
  void each(Work work) const {
    for (int member = size - 1; member >= 0; --member) work(member);
  }

  template <class ValueOf, class Use>
  auto scan(ValueOf valueOf, Use use) const {
    if (size != 1 && size != kBlockThreads) throw std::runtime_error("a team that CUB cannot scan");
    std::vector<decltype(valueOf(0))> sums{0};
    for (int member = 0; member < size; ++member) sums.push_back(sums.back() + valueOf(member));
    each([&](int member) { use(member, sums[member]); });
    return sums.back();
  }

  template <class PartOf, class Merge>
  auto combine(PartOf partOf, Merge merge) const {
    std::vector<decltype(partOf(0))> states(size);
    each([&](int member) { states[member] = partOf(member); });
    for (int distance = 1; distance < size; distance *= 2) {
      for (int i = 0; i < size; i += 2 * distance) states[i] = merge(states[i + distance], states[i]);
    }
    return states[0];
  }
};

[[maybe_unused]] void enqueue(void (*run)(const DenseRows&, Long, const SerialTeam&), const RowLaunch& launch) {
  standin::launch(stream(), launch.blocks, [=](uint32_t block, bool backwards) {
    const int size = launch.teamThreads();
    if (size > kBlockThreads) throw std::runtime_error("a team that cannot combine its states");
    const int teams = launch.teams();
    for (int team = 0; team < teams; ++team) {
      const Long first = Long{block} * teams + (backwards ? teams - 1 - team : team);
      for (Long unit = first; unit < launch.units; unit += launch.blocks * teams) run(launch.rows, unit, {size});
    }
    standin::endWarp();
  });
  check(cudaGetLastError(), "launch a kernel");
}

}  // namespace

template <class Kernel>
void launchRows(const RowLaunch& launch) {
  enqueue(&Kernel::template run<SerialTeam>, launch);
}

template <class Kernel>
void launchElements(const Launch& launch) {
  using Sum = typename Kernel::Sum;
  using Shared = typename Kernel::SharedSums;
  Phases<Sum> phases{[](const Launch& argument, uint32_t block, int thread, Sums<Sum>* shared) {
                       Kernel::compute(argument, block, thread, reinterpret_cast<Shared*>(shared));
                     },
                     nullptr, nullptr, std::tuple_size_v<Shared>};
  if constexpr (Kernel::kCanSum) {
    phases.sumCount = &Kernel::sumCount;
    phases.writeSum = &Kernel::writeSum;
  }
  enqueue(phases, launch);
}

template const KernelSet* kernelsOfShard<FunctorShard::SD_SHARD>();

}  // namespace sd::cuda
