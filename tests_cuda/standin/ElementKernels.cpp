// The twin of cuda/kernels/ElementKernels.cu: the same phases, with loops for the threads, the barrier and CUB.
#include <cstring>
#include <span>

#include "cuda/Runtime.h"
#include "cuda/kernels/FamilyKernels.h"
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

}  // namespace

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

template const KernelSet* kernelsOfFamily<FunctorFamily::SD_FAMILY>();

}  // namespace sd::cuda
