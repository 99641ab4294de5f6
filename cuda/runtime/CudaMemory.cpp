#include "cuda/runtime/MemoryPool.h"
#include "cuda/runtime/Runtime.h"
#include "cuda/runtime/Streams.h"
#include "libnd4j/DeviceMemory.h"
#include "libnd4j/Refuse.h"

namespace sd::cuda {
namespace {

constexpr Long kLargeBlock = Long{64} << 20;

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
    MemoryPool& pool = MemoryPool::of(device);
    checkAllocation(pool.allocate(&memory, bytes), device, bytes);
    auto block = owned(memory, device, [&pool, bytes](void* address) {
      const cudaError_t freed = pool.free(address, bytes);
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
    auto block = owned(memory, device, [device](void* address) {
      // CUDA does not promise that cudaFree waits.
      cudaStreams().waitForAll(device);
      return cudaFree(address);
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

  const DeviceStreams& streams() const override { return cudaStreams(); }
};

}  // namespace
}  // namespace sd::cuda

const sd::DeviceMemory* sd::linkedDeviceMemory() {
  static constinit const cuda::CudaMemory memory;
  return &memory;
}
