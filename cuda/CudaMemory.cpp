#include <map>

#include "cuda/Runtime.h"
#include "libnd4j/DeviceMemory.h"
#include "libnd4j/Mutex.h"
#include "libnd4j/Refuse.h"

namespace sd::cuda {
namespace {

/// A pool keeps this share of its device's memory between calls, since getting memory anew takes milliseconds.
constexpr size_t kKeptShare = 16;
constexpr Long kLargeBlock = Long{64} << 20;

/// The current device's. A pool of its own leaves the settings of the program's default pool alone.
cudaMemPool_t poolOf(Device device) {
  static Mutex mutex;
  static auto& pools = *new std::map<int, cudaMemPool_t>;  // Other threads may still call while the process exits.
  const std::lock_guard lock(mutex);
  cudaMemPool_t& pool = pools[device.index()];
  if (pool != nullptr) return pool;
  size_t unused = 0;
  size_t total = 0;
  check(cudaMemGetInfo(&unused, &total), "tell the device's memory");
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device.index();
  cudaMemPool_t created = nullptr;
  check(cudaMemPoolCreate(&created, &properties), "create a memory pool");
  pool = created;
  uint64_t kept = total / kKeptShare;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept), "set up a memory pool");
  return pool;
}

void checkAllocation(cudaError_t error, Device device, Long bytes) {
  if (error != cudaSuccess) check(error, concatenate("allocate ", bytes, " bytes on ", device).c_str());
}

template <class Release>
std::shared_ptr<std::byte> owned(void* memory, Device device, Release release) {
  return {static_cast<std::byte*>(memory), [device, release](std::byte* block) noexcept {
            try {
              const DeviceScope scope(device);
              check(release(block), "free memory");
            } catch (const std::exception&) {
              // The process is ending, or the device has failed, which the next call on it reports.
            }
          }};
}

class CudaMemory final : public DeviceMemory {
 public:
  int count() const override { return usableDevices(); }

  Device current() const override {
    int index = 0;
    check(cudaGetDevice(&index), "tell the current device");
    return Device::cuda(index);
  }

  Device locate(const void* address) const override {
    requireDevices();
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, address), "look up a device pointer");
    if (attributes.type == cudaMemoryTypeUnregistered) return Device::host();
    if (attributes.type != cudaMemoryTypeHost) return Device::cuda(attributes.device);
    return attributes.devicePointer == address ? current() : Device::host();
  }

  std::shared_ptr<std::byte> allocate(Device device, Long bytes) const override {
    const DeviceScope scope(device);
    if (bytes == 0) return nullptr;
    void* memory = nullptr;
    checkAllocation(cudaMallocFromPoolAsync(&memory, bytes, poolOf(device), stream()), device, bytes);
    auto block = owned(memory, device, [bytes](void* address) {
      const cudaError_t freed = cudaFreeAsync(address, stream());
      // The pool gives back what it does not keep only when something waits.
      if (bytes >= kLargeBlock) finish();
      return freed;
    });
    finish();
    return block;
  }

  std::shared_ptr<std::byte> allocateShared(Device device, Long bytes) const override {
    const DeviceScope scope(device);
    void* memory = nullptr;
    checkAllocation(cudaMalloc(&memory, bytes), device, bytes);
    auto block = owned(memory, device, [](void* address) {
      // CUDA does not promise that cudaFree waits.
      const cudaError_t waited = cudaDeviceSynchronize();
      const cudaError_t freed = cudaFree(address);
      return waited == cudaSuccess ? freed : waited;
    });
    check(cudaMemsetAsync(memory, 0, bytes, stream()), "clear memory");
    check(cudaStreamSynchronize(stream()), "clear memory");
    return block;
  }

  void copy(Device device, const void* source, void* target, Long bytes) const override {
    const DeviceScope scope(device);
    check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream()), "copy memory");
    check(cudaStreamSynchronize(stream()), "copy memory");
  }

  void waitForAllStreams(Device device) const override {
    const DeviceScope scope(device);
    check(cudaDeviceSynchronize(), "finish the device's work");
  }
};

}  // namespace
}  // namespace sd::cuda

const sd::DeviceMemory* sd::linkedDeviceMemory() {
  static constinit const cuda::CudaMemory memory;
  return &memory;
}
