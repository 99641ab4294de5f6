// How buffers reach a GPU, and the stream on which a call works there.
#pragma once

#include <cstddef>
#include <memory>

#include "sd/Device.h"
#include "sd/ListView.h"

namespace sd {

/// Whatever the device reports as an error is refused.
class DeviceMemory {
 public:
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;

  virtual int count() const = 0;
  /// The device that the calling thread has chosen.
  virtual Device current() const = 0;
  /// The GPU that can reach `address`, or the host for its plain memory.
  virtual Device locate(const void* address) const = 0;
  /// Refuses plain host memory: a kernel that touched it would end all use of the GPU in this process.
  Device locateOnGpu(const void* address) const;

  /// Obtained and freed in the order of the call's stream.
  virtual std::shared_ptr<std::byte> allocate(Device device, Long bytes) const = 0;
  /// Zeros for use on any stream. Freeing them waits for all streams.
  virtual std::shared_ptr<std::byte> allocateShared(Device device, Long bytes) const = 0;

  /// Either side may be on the host. The copy follows the call's earlier work, and has finished on return.
  virtual void copy(Device device, const void* source, void* target, Long bytes) const = 0;
  virtual void waitForStream(Device device) const = 0;
  virtual void waitForAllStreams(Device device) const = 0;

 protected:
  DeviceMemory() = default;
  ~DeviceMemory() = default;
};

/// Null in the CPU library.
const DeviceMemory* linkedDeviceMemory();

/// Refuses in the CPU library.
const DeviceMemory& deviceMemory();

/// While it lives, this thread's device work is queued on a caller's stream, and nobody waits for it.
class StreamScope {
 public:
  /// `stream` points to a cudaStream_t. Null changes nothing.
  explicit StreamScope(void* const* stream) : active_(stream != nullptr) {
    if (active_) outer_ = exchange(stream);
  }
  ~StreamScope() {
    if (active_) exchange(outer_);
  }
  StreamScope(const StreamScope&) = delete;
  StreamScope& operator=(const StreamScope&) = delete;

  /// The innermost scope's stream, or null.
  static void* const* current();

 private:
  static void* const* exchange(void* const* stream);

  bool active_;
  void* const* outer_ = nullptr;
};

/// Runs `work`, whose calls on a GPU then wait once, at its end. `stream` is a cudaStream_t, and null the default one.
template <class Work>
void queueTogether(Device device, void* stream, Work work) {
  if (device.isHost() || StreamScope::current() != nullptr) return work();
  const StreamScope scope(&stream);
  try {
    work();
  } catch (...) {
    // The caller may free the arrays of what is queued.
    deviceMemory().waitForStream(device);
    throw;
  }
  deviceMemory().waitForStream(device);
}

}  // namespace sd
