// Runs a kernel's blocks one after another. A block's threads are fibers that take turns wherever one must wait, or
// else threads of the system. The barriers and shuffles are the same for both.
#include <cuda_pipeline_primitives.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <boost/context/fiber.hpp>
#include <iostream>
#include <thread>

#include "cuda/kernels/GlobalMemory.h"
#include "standin/Machine.h"

constinit thread_local StandInIndex threadIdx{};
StandInIndex blockIdx{};

namespace sd::standin {
namespace {

constexpr int kMostThreads = 1024;
constexpr int kWarp = 32;
constexpr size_t kUsualSharedBytes = 48 << 10;
constexpr size_t kMostSharedBytes = 99 << 10;
/// What follows a block's shared memory must stay as it was.
constexpr ptrdiff_t kGuardBytes = 1024;
constexpr int kGarbage = 0xfe;
constexpr size_t kSectorBytes = 32;
constexpr Long kSparseBlocks = 8;

}  // namespace
}  // namespace sd::standin

namespace sd::cuda {
// NOLINTNEXTLINE(modernize-avoid-c-arrays): as CUDA declares it
uint4 sharedMemory[(standin::kMostSharedBytes + standin::kGuardBytes) / sizeof(uint4)];
}  // namespace sd::cuda

namespace sd::standin {
namespace {

/// The threads that meet at a barrier, or at a shuffle.
struct Meeting {
  std::atomic<Long> arrivals = 0;
  std::atomic<int> exited = 0;
};

struct Thread {
  struct Copy {
    void* target;
    const void* source;
    size_t bytes;
  };

  Long barriers = 0;
  Long shuffles = 0;
  /// For its last two shuffles. No thread gets further ahead of the others.
  std::array<std::atomic<uint32_t>, 2> offered{};
  std::vector<Copy> copies;
  size_t committed = 0;

  /// Where the thread goes on, and where its turn ends.
  boost::context::fiber own;
  boost::context::fiber scheduler;
  bool hasExited = false;
};

struct Block {
  const KernelLaunch* launch = nullptr;
  bool hasRealThreads = false;
  std::array<Thread, kMostThreads> threads;
  Meeting barrier;
  std::array<Meeting, kMostThreads / kWarp> warps;
  /// The last barriers, by their parity, at which a thread's predicate held.
  std::array<std::atomic<Long>, 2> lastTrue{};
  /// For each warp and each sector that it has touched, a bit for each byte.
  std::map<std::pair<unsigned, uintptr_t>, uint32_t> sectors;
  std::map<const void*, size_t> allowedSharedBytes;
};

Block& running = *new Block;

/// Returns once all `size` threads have arrived for the `round`th time. Only a barrier orders memory.
void meet(Meeting& meeting, Long round, Long size, std::memory_order arriving, std::memory_order leaving) {
  meeting.arrivals.fetch_add(1, arriving);
  for (;;) {
    const bool someHaveExited = meeting.exited.load(std::memory_order_relaxed) > 0;
    if (meeting.arrivals.load(leaving) >= round * size) return;
    if (someHaveExited) return fail("a barrier or a shuffle that not all threads reach");
    Thread& self = running.threads[threadIdx.x];
    if (running.hasRealThreads) {
      std::this_thread::yield();
    } else {
      self.scheduler = std::move(self.scheduler).resume();
    }
  }
}

void runThread(unsigned index) {
  threadIdx.x = index;
  running.launch->runThread();
  if (!running.threads[index].copies.empty()) fail("a copy to shared memory that nobody waited for");
  running.threads[index].copies.clear();
  running.barrier.exited.fetch_add(1, std::memory_order_relaxed);
  running.warps[index / kWarp].exited.fetch_add(1, std::memory_order_relaxed);
}

/// A fiber serves its thread's number in every block.
boost::context::fiber newFiber(unsigned index) {
  constexpr size_t kStackBytes = 256 << 10;
  return {std::allocator_arg, boost::context::fixedsize_stack(kStackBytes), [index](boost::context::fiber&& scheduler) {
            Thread& self = running.threads[index];
            for (self.scheduler = std::move(scheduler); running.launch != nullptr;) {
              runThread(index);
              self.hasExited = true;
              self.scheduler = std::move(self.scheduler).resume();
            }
            return std::move(self.scheduler);
          }};
}

void runFibers(bool backwards) {
  const int count = running.launch->threads;
  // It grows in every round, unless the threads wait for one another.
  const auto progress = [] {
    Long all = running.barrier.arrivals + running.barrier.exited;
    for (const Meeting& warp : running.warps) all += warp.arrivals;
    return all;
  };
  while (running.barrier.exited < count) {
    const Long before = progress();
    for (int turn = 0; turn < count; ++turn) {
      const unsigned index = threadIdx.x = backwards ? count - 1 - turn : turn;
      Thread& thread = running.threads[index];
      if (thread.hasExited) continue;
      if (!thread.own) thread.own = newFiber(index);
      thread.own = std::move(thread.own).resume();
    }
    if (progress() > before) continue;
    std::cerr << "The threads of a block on the stand-in GPU wait for one another\n";
    std::abort();
  }
}

void runBlock(bool backwards) {
  const KernelLaunch& launch = *running.launch;
  auto* shared = reinterpret_cast<unsigned char*>(cuda::sharedMemory);
  std::memset(shared, kGarbage, launch.sharedBytes + kGuardBytes);
  for (Thread& thread : std::span(running.threads).first(launch.threads))
    thread.barriers = thread.shuffles = 0, thread.hasExited = false;
  for (Meeting& warp : running.warps) warp.arrivals = warp.exited = 0;
  running.barrier.arrivals = running.barrier.exited = 0;
  running.lastTrue[0] = running.lastTrue[1] = 0;

  if (running.hasRealThreads) {
    std::vector<std::jthread> threads;
    while (std::ssize(threads) < launch.threads) threads.emplace_back(runThread, threads.size());
  } else {
    runFibers(backwards);
  }

  if (std::count(shared + launch.sharedBytes, shared + launch.sharedBytes + kGuardBytes, kGarbage) != kGuardBytes)
    fail("a write past the shared memory");
  for (const auto& [sector, bytes] : std::exchange(running.sectors, {})) {
    machine().statistics.touchedBytes += std::popcount(bytes);
    machine().statistics.sectorBytes += kSectorBytes;
  }
}

void runBlocks(const KernelLaunch& launch) {
  static unsigned turn = 0;
  const bool backwards = std::popcount(++turn) % 2 == 0;
  const std::vector<double>& sparse = machine().settings.sparse;
  running.launch = &launch;
  running.hasRealThreads = machine().settings.realThreads;
  for (unsigned i = 0; i < launch.blocks; ++i) {
    blockIdx.x = backwards ? launch.blocks - 1 - i : i;
    const auto isNear = [&](double share) { return std::abs(share * launch.blocks - blockIdx.x) <= kSparseBlocks; };
    if (sparse.empty() || std::ranges::any_of(sparse, isNear)) runBlock(backwards);
  }
}

}  // namespace

cudaError_t launchKernel(KernelLaunch launch, cudaStream_t stream) {
  return call([&] {
    if (launch.blocks < 1 || launch.blocks >= 1U << 31 || launch.threads < 1 || launch.threads > kMostThreads ||
        launch.threads % kWarp != 0)
      return cudaErrorInvalidConfiguration;
    if (launch.sharedBytes > std::max(kUsualSharedBytes, running.allowedSharedBytes[launch.function]))
      return cudaErrorInvalidValue;
    if (machine().settings.capabilities.at(thisThread().device) < 80) return cudaErrorNoKernelImageForDevice;
    ++machine().statistics.kernelsByArgument[launch.argumentType->name()];
    return enqueue(stream, WorkKind::Kernel, [launch = std::move(launch)] { runBlocks(launch); });
  });
}

cudaError_t allowSharedBytes(const void* function, int bytes) {
  return call([&] {
    if (std::cmp_greater(bytes, kMostSharedBytes)) return cudaErrorInvalidValue;
    running.allowedSharedBytes[function] = bytes;
    return cudaSuccess;
  });
}

}  // namespace sd::standin

using namespace sd::standin;

/// After a fault the thread goes on with other memory, since an exception cannot leave its fiber.
void* sd::cuda::resolveOnHost(const void* address, size_t bytes) {
  constexpr size_t kWidestAccess = 16;
  static Machine& all = machine();
  const auto place = reinterpret_cast<uintptr_t>(address);
  for (size_t done = 0; all.settings.measureTraffic && done < bytes; done += kWidestAccess) {
    const size_t width = std::min(bytes, kWidestAccess);
    all.statistics.movedBytes += static_cast<Long>(width);
    all.statistics.wideBytes += width == kWidestAccess ? Long{kWidestAccess} : 0;
    running.sectors[{threadIdx.x / kWarp, (place + done) / kSectorBytes}] |= ((1U << width) - 1)
                                                                             << ((place + done) % kSectorBytes);
  }
  auto [memory, fault] = all.heap.resolve(address, bytes, all.runningDevice);
  if ((place & (std::min(bytes, kWidestAccess) - 1)) != 0) fault = "a misaligned access";
  if (fault == nullptr) return memory;
  fail(fault);
  static std::array<uint4, 4> elsewhere;
  return elsewhere.data();
}

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names
int __syncthreads_or(int predicate) {
  const sd::Long round = ++running.threads[threadIdx.x].barriers;
  if (predicate != 0) running.lastTrue[round % 2].store(round, std::memory_order_relaxed);
  meet(running.barrier, round, running.launch->threads, std::memory_order_acq_rel, std::memory_order_acquire);
  return running.lastTrue[round % 2].load(std::memory_order_relaxed) == round ? 1 : 0;
}

/// The fences order the offered words. ThreadSanitizer ignores them, and so takes no shuffle for a barrier.
uint32_t __shfl_sync(uint32_t lanes, uint32_t word, int lane) {
  if (lanes != ~0U || lane < 0 || lane >= kWarp) fail("a shuffle in a part of a warp");
  const unsigned warp = threadIdx.x / kWarp;
  Thread& self = running.threads[threadIdx.x];
  const sd::Long round = ++self.shuffles;
  self.offered[round % 2].store(word, std::memory_order_relaxed);
  std::atomic_thread_fence(std::memory_order_release);
  meet(running.warps[warp], round, kWarp, std::memory_order_relaxed, std::memory_order_relaxed);
  std::atomic_thread_fence(std::memory_order_acquire);
  return running.threads[warp * kWarp + lane % kWarp].offered[round % 2].load(std::memory_order_relaxed);
}

void __pipeline_memcpy_async(void* target, const void* source, size_t bytes) {
  if ((bytes != 4 && bytes != 8 && bytes != 16) || reinterpret_cast<uintptr_t>(target) % bytes != 0)
    fail("a misaligned copy to shared memory");
  running.threads[threadIdx.x].copies.push_back({target, source, bytes});
}

void __pipeline_commit() { running.threads[threadIdx.x].committed = running.threads[threadIdx.x].copies.size(); }

void __pipeline_wait_prior(size_t batches) {
  Thread& self = running.threads[threadIdx.x];
  if (batches != 0 || self.committed != self.copies.size()) fail("a wait for only some copies");
  for (const auto& [target, source, bytes] : self.copies) std::memcpy(target, source, bytes);
  self.copies.clear();
}
// NOLINTEND(bugprone-reserved-identifier)

unsigned atomicAdd(unsigned* address, unsigned value) {
  return std::atomic_ref(*address).fetch_add(value, std::memory_order_relaxed);
}

unsigned long long atomicMax(unsigned long long* address, unsigned long long value) {
  const std::atomic_ref word(*address);
  unsigned long long before = word.load(std::memory_order_relaxed);
  while (before < value && !word.compare_exchange_weak(before, value, std::memory_order_relaxed)) continue;
  return before;
}
