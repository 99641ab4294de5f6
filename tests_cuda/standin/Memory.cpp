// The stand-in's allocations and copies.
#include <list>

#include "standin/Machine.h"

struct StandInPool {
  int device;
};

namespace sd::standin {
namespace {

cudaError_t allocate(void** address, size_t bytes, int device) {
  Machine& all = machine();
  *address = all.heap.allocate(bytes, device, !all.settings.sparse.empty());
  ++all.statistics.allocations;
  all.statistics.peakBytes = std::max(all.statistics.peakBytes, all.heap.liveBytes);
  return *address == nullptr ? cudaErrorMemoryAllocation : cudaSuccess;
}

}  // namespace

std::byte* resolveRange(const void* address, size_t bytes) {
  const auto [memory, fault] = machine().heap.resolve(address, bytes, machine().runningDevice);
  if (fault != nullptr) throw std::runtime_error(fault);
  return memory;
}

}  // namespace sd::standin

using namespace sd::standin;

cudaError_t cudaMemGetInfo(size_t* unused, size_t* total) {
  *total = Heap::kCapacity;
  return call([&] {
    *unused = *total - machine().heap.liveBytes;
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  static auto& pools = *new std::list<StandInPool>;
  return call([&] {
    *pool = &pools.emplace_back(StandInPool{properties->location.id});
    return requireUnsafeCallsAllowed();
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr /*attribute*/, void* value) {
  return call([&] {
    machine().releaseThreshold = *static_cast<sd::Long*>(value);
    return pool == nullptr ? cudaErrorInvalidValue : cudaSuccess;
  });
}

cudaError_t cudaMallocFromPoolAsync(void** address, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return call([&] {
    if (deviceOf(stream) != pool->device) return cudaErrorInvalidResourceHandle;
    if (const cudaError_t error = requireUncaptured(stream)) return error;
    if (const cudaError_t error = allocate(address, bytes, pool->device)) return error;
    return enqueue(stream, WorkKind::Bookkeeping, [block = machine().heap.find(*address)] { block->ready = true; });
  });
}

cudaError_t cudaFreeAsync(void* address, cudaStream_t stream) {
  return call([&] {
    if (const cudaError_t error = requireUncaptured(stream)) return error;
    return enqueue(stream, WorkKind::Bookkeeping, [address] { machine().heap.release(address); });
  });
}

cudaError_t cudaMalloc(void** address, size_t bytes) {
  return call([&] {
    if (const cudaError_t error = requireUnsafeCallsAllowed()) return error;
    if (const cudaError_t error = allocate(address, bytes, thisThread().device)) return error;
    machine().heap.find(*address)->ready = true;
    return cudaSuccess;
  });
}

cudaError_t cudaFree(void* address) {
  return call([&] {
    if (const cudaError_t error = requireUnsafeCallsAllowed()) return error;
    machine().heap.release(address);
    return cudaSuccess;
  });
}

cudaError_t cudaMemsetAsync(void* address, int value, size_t bytes, cudaStream_t stream) {
  return call([&] {
    return enqueue(stream, WorkKind::Transfer, [=] { std::memset(resolveRange(address, bytes), value, bytes); });
  });
}

/// A copy to the host's pageable memory has finished when the call returns.
cudaError_t cudaMemcpyAsync(void* target, const void* source, size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  return call([&] {
    if (!Heap::owns(target) || !Heap::owns(source)) {
      if (const cudaError_t error = requireUncaptured(stream)) return error;
    }
    const cudaError_t error = enqueue(stream, WorkKind::Transfer, [=] {
      std::memcpy(Heap::owns(target) ? resolveRange(target, bytes) : target,
                  Heap::owns(source) ? resolveRange(source, bytes) : source, bytes);
    });
    return error != cudaSuccess || Heap::owns(target) ? error : synchronize(stream);
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  return call([&] {
    const Heap::Block* block = machine().heap.find(address);
    *attributes = {cudaMemoryTypeUnregistered, -2, nullptr};
    if (block == nullptr) return cudaSuccess;
    *attributes = {cudaMemoryTypeDevice, block->device,
                   block->device == thisThread().device ? const_cast<void*>(address) : nullptr};
    return cudaSuccess;
  });
}
