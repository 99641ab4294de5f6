#include "standin/StandIn.h"

#include <array>
#include <bit>
#include <deque>
#include <iostream>
#include <list>
#include <map>
#include <mutex>
#include <utility>

#include "cuda/kernels/GlobalMemory.h"
#include "standin/Heap.h"

struct StandInStream {
  int device;
  std::deque<std::function<void()>> queue = {};
};

struct StandInPool {
  int device;
};

namespace sd::standin {
namespace {

constexpr int kDevices = 2;
constexpr size_t kSectorBytes = 32;
constexpr Long kSparseBlocks = 256;

struct Machine {
  std::mutex mutex;
  Heap heap;
  /// The first are the devices' default streams.
  std::list<StandInStream> streams{{0}, {1}};
  std::list<StandInPool> pools;
  Settings settings;
  Statistics statistics;
  Long calls = 0;
  Long releaseThreshold = 0;
  bool failed = false;
  int runningDevice = 0;
  /// For each sector that the running warp has touched, a bit for each byte.
  std::map<uintptr_t, uint32_t> sectors;
};

Machine& machine = *new Machine;
thread_local int currentDevice = 0;
thread_local cudaError_t lastError = cudaSuccess;

template <class Work>
cudaError_t call(Work work) {
  const std::scoped_lock lock(machine.mutex);
  const bool fails = ++machine.calls == machine.settings.failingCall;
  const cudaError_t error = machine.failed ? cudaErrorIllegalAddress : fails ? cudaErrorUnknown : work();
  if (error != cudaSuccess) lastError = error;
  return error;
}

cudaError_t succeeded(bool success = true) { return success ? cudaSuccess : cudaErrorInvalidValue; }

StandInStream& streamOf(cudaStream_t stream) {
  return stream == nullptr ? *std::next(machine.streams.begin(), currentDevice) : *stream;
}

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work) {
  if (streamOf(stream).device != currentDevice) return cudaErrorInvalidResourceHandle;
  streamOf(stream).queue.push_back(std::move(work));
  return cudaSuccess;
}

cudaError_t drain(StandInStream& stream) {
  machine.runningDevice = stream.device;
  for (; !stream.queue.empty(); stream.queue.pop_front()) {
    try {
      stream.queue.front()();
    } catch (const std::runtime_error& fault) {
      std::cerr << "The stand-in GPU has failed on " << fault.what() << '\n';
      machine.failed = true;
    }
  }
  return machine.failed ? cudaErrorIllegalAddress : cudaSuccess;
}

cudaError_t allocate(void** address, size_t bytes, int device) {
  *address = machine.heap.allocate(bytes, device, machine.settings.sparse);
  machine.statistics.peakBytes = std::max(machine.statistics.peakBytes, machine.heap.liveBytes);
  return *address == nullptr ? cudaErrorMemoryAllocation : cudaSuccess;
}

}  // namespace

void configure(const Settings& settings) {
  const std::scoped_lock lock(machine.mutex);
  machine.settings = settings;
  machine.statistics = {};
  machine.calls = 0;
  machine.failed = false;
}

Statistics statistics() { return machine.statistics; }
Long callCount() { return machine.calls; }
Long releaseThreshold() { return machine.releaseThreshold; }
Long liveBytes() { return machine.heap.liveBytes; }

std::byte* resolveRange(const void* address, size_t bytes) {
  return machine.heap.resolve(address, bytes, machine.runningDevice);
}

void endWarp() {
  for (const auto& [sector, bytes] : std::exchange(machine.sectors, {})) {
    machine.statistics.touchedBytes += std::popcount(bytes);
    machine.statistics.sectorBytes += kSectorBytes;
  }
}

cudaError_t launch(cudaStream_t stream, Long blocks, std::function<void(uint32_t, bool)> runBlock) {
  return call([&] {
    if (blocks < 1 || blocks >= Long{1} << 31) return cudaErrorInvalidConfiguration;
    if (machine.settings.capabilities.at(currentDevice) < 80) return cudaErrorNoKernelImageForDevice;
    static unsigned turn = 0;
    ++machine.statistics.launches;
    return enqueue(stream, [blocks, run = std::move(runBlock), backwards = std::popcount(++turn) % 2 == 0] {
      for (Long i = 0; i < blocks; ++i) {
        if (machine.settings.sparse && i == kSparseBlocks) i = std::max(i, blocks - kSparseBlocks);
        run(static_cast<uint32_t>(backwards ? blocks - 1 - i : i), backwards);
      }
    });
  });
}

cudaError_t launchAlgorithm(cudaStream_t stream, std::function<void()> work) {
  return call([&] { return lastError != cudaSuccess ? lastError : enqueue(stream, std::move(work)); });
}

}  // namespace sd::standin

using namespace sd::standin;

void* sd::cuda::resolveOnHost(const void* address, size_t bytes) {
  const auto place = reinterpret_cast<uintptr_t>(address);
  if ((place & (bytes - 1)) != 0) throw std::runtime_error("a misaligned access");
  if (machine.settings.measureTraffic) {
    machine.statistics.movedBytes += static_cast<Long>(bytes);
    machine.statistics.wideBytes += bytes == 16 ? 16 : 0;
    machine.sectors[place / kSectorBytes] |= ((1U << bytes) - 1) << (place % kSectorBytes);
  }
  return resolveRange(address, bytes);
}

cudaError_t cudaGetLastError() { return std::exchange(lastError, cudaSuccess); }

const char* cudaGetErrorString(cudaError_t error) {
  if (error == cudaErrorMemoryAllocation) return "out of memory";
  return error == cudaErrorIllegalAddress ? "an illegal memory access was encountered" : "the stand-in refuses";
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = kDevices;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  const int capability = machine.settings.capabilities.at(device);
  *value = attribute == cudaDevAttrComputeCapabilityMajor ? capability / 10 : capability % 10;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = currentDevice;
  return call([] { return cudaSuccess; });
}

cudaError_t cudaSetDevice(int device) {
  if (device < 0 || device >= kDevices) return lastError = cudaErrorInvalidDevice;
  currentDevice = device;
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  return call([] {
    ++machine.statistics.waits;
    for (StandInStream& stream : machine.streams) {
      if (stream.device == currentDevice) drain(stream);
    }
    return machine.failed ? cudaErrorIllegalAddress : cudaSuccess;
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return call([&] {
    *stream = &machine.streams.emplace_back(StandInStream{currentDevice});
    return succeeded(flags == cudaStreamNonBlocking);
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call([&] {
    const cudaError_t error = drain(*stream);
    machine.streams.remove_if([&](const StandInStream& other) { return &other == stream; });
    return error;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call([&] {
    ++machine.statistics.waits;
    return drain(streamOf(stream));
  });
}

cudaError_t cudaMemGetInfo(size_t* unused, size_t* total) {
  *total = Heap::kCapacity;
  return call([&] {
    *unused = *total - machine.heap.liveBytes;
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return call([&] {
    *pool = &machine.pools.emplace_back(StandInPool{properties->location.id});
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr /*attribute*/, void* value) {
  return call([&] {
    machine.releaseThreshold = *static_cast<sd::Long*>(value);
    return succeeded(pool != nullptr);
  });
}

cudaError_t cudaMallocFromPoolAsync(void** address, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return call([&] {
    if (streamOf(stream).device != pool->device) return cudaErrorInvalidResourceHandle;
    const cudaError_t error = allocate(address, bytes, pool->device);
    return error != cudaSuccess ? error
                                : enqueue(stream, [block = machine.heap.find(*address)] { block->ready = true; });
  });
}

cudaError_t cudaFreeAsync(void* address, cudaStream_t stream) {
  return call([&] { return enqueue(stream, [address] { machine.heap.release(address); }); });
}

cudaError_t cudaMalloc(void** address, size_t bytes) {
  return call([&] {
    const cudaError_t error = allocate(address, bytes, currentDevice);
    if (error == cudaSuccess) machine.heap.find(*address)->ready = true;
    return error;
  });
}

cudaError_t cudaFree(void* address) {
  return call([&] {
    machine.heap.release(address);
    return cudaSuccess;
  });
}

cudaError_t cudaMemsetAsync(void* address, int value, size_t bytes, cudaStream_t stream) {
  return call([&] { return enqueue(stream, [=] { std::memset(resolveRange(address, bytes), value, bytes); }); });
}

cudaError_t cudaMemcpyAsync(void* target, const void* source, size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  return call([&] {
    return enqueue(stream, [=] {
      std::memcpy(Heap::owns(target) ? resolveRange(target, bytes) : target,
                  Heap::owns(source) ? resolveRange(source, bytes) : source, bytes);
    });
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  return call([&] {
    const Heap::Block* block = machine.heap.find(address);
    *attributes = {cudaMemoryTypeUnregistered, -2, nullptr};
    if (block == nullptr) return cudaSuccess;
    *attributes = {cudaMemoryTypeDevice, block->device,
                   block->device == currentDevice ? const_cast<void*>(address) : nullptr};
    return cudaSuccess;
  });
}
