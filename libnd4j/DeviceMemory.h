// How buffers reach a GPU.
#pragma once

#include <cstddef>
#include <memory>

#include "libnd4j/DeviceStreams.h"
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

  virtual const DeviceStreams& streams() const = 0;

 protected:
  DeviceMemory() = default;
  ~DeviceMemory() = default;
};

/// Null in the CPU library.
const DeviceMemory* linkedDeviceMemory();

/// Refuses in the CPU library.
const DeviceMemory& deviceMemory();

}  // namespace sd
