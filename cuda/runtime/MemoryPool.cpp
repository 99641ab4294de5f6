#include "cuda/runtime/MemoryPool.h"

#include <map>
#include <memory>

namespace sd::cuda {

MemoryPool& MemoryPool::of(Device device) {
  static Mutex mutex;
  // Other threads may still call while the process exits.
  static auto& pools = *new std::map<int, std::unique_ptr<MemoryPool>>;
  const std::scoped_lock lock(mutex);
  std::unique_ptr<MemoryPool>& pool = pools[device.index()];
  if (pool == nullptr) pool.reset(new MemoryPool(device));
  return *pool;
}

MemoryPool::MemoryPool(Device device) {
  constexpr size_t kSpareShare = 16;
  size_t unused = 0;
  size_t total = 0;
  check(cudaMemGetInfo(&unused, &total), "tell the device's memory");
  spareBytes_ = static_cast<Long>(total / kSpareShare);
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device.index();
  check(cudaMemPoolCreate(&pool_, &properties), "create a memory pool");
}

/// CUDA's threshold includes the memory in use, so it moves with that.
cudaError_t MemoryPool::count(Long bytes) {
  const std::scoped_lock lock(mutex_);
  usedBytes_ += bytes;
  auto threshold = static_cast<uint64_t>(usedBytes_ + spareBytes_);
  return cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &threshold);
}

cudaError_t MemoryPool::allocate(void** address, Long bytes) {
  cudaError_t error = cudaMallocFromPoolAsync(address, bytes, pool_, stream());
  if (error != cudaSuccess) return error;
  error = count(bytes);
  if (error != cudaSuccess) free(*address, bytes);
  return error;
}

cudaError_t MemoryPool::free(void* address, Long bytes) {
  const cudaError_t freed = cudaFreeAsync(address, stream());
  const cudaError_t counted = count(-bytes);
  return freed == cudaSuccess ? counted : freed;
}

}  // namespace sd::cuda
