#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>

#include "libnd4j/Mutex.h"
#include "sd/NDArray.h"

namespace sd {

/// Storage of a known size that a C caller manages: owned or borrowed, and able to grow or close under its views.
/// It may have memory on the host, on a device, or on both; one of the two may then be stale.
class DataBuffer {
 public:
  enum class Side { Host, Device };

  /// Has no memory until it allocates or borrows some.
  DataBuffer(DataType type, Long elements);

  Long bytes() const { return bytes_; }
  Long bytesFor(Long elements) const;
  std::byte* memory(Side side) const { return copyOn(side).memory.get(); }
  bool isStale(Side side) const;

  /// Zeros, unless there is memory already. They are stale if the other side has memory.
  void allocate(Side side);
  /// Zeros on both sides of a new buffer.
  void allocateBoth();
  /// A side that was stale stays so. Memory of another size replaces both sides.
  void borrow(Side side, void* given, Long elements);
  /// Keeps the contents and adds zeros. It never shrinks.
  void expand(Long elements);
  void close();

  void markWritten(Side side);
  void markCurrent(Side side);
  /// Gives the side memory if it has none, and the other side's contents if it is stale.
  void synchronize(Side side);

  /// The device that has, or will get, the device side.
  int deviceId() const { return deviceId_; }
  /// Moves the device side, if there is one.
  void setDeviceId(int id);

  /// Where ops use the buffer: on the device, if it has memory there.
  Side workingSide() const { return memory(Side::Device) == nullptr ? Side::Host : Side::Device; }

  /// The array whose first element is `offset` bytes in, brought up to date. Refuses one that reaches outside the
  /// storage, or outside the view of `viewBytes` bytes that starts at `offset`.
  NDArray array(Side side, Long offset, const ShapeInfo& shape, std::optional<Long> viewBytes = {});

 private:
  struct Copy {
    std::shared_ptr<std::byte> memory;
    bool stale = false;
  };

  static Side opposite(Side side) { return side == Side::Host ? Side::Device : Side::Host; }
  const Copy& copyOn(Side side) const { return copies_[static_cast<int>(side)]; }
  Copy& copyOn(Side side) { return copies_[static_cast<int>(side)]; }
  Device device() const { return Device::cuda(deviceId_); }
  /// These two need the lock.
  bool lagsBehind(Side side) const;
  void provide(Side side);
  std::shared_ptr<std::byte> zeros(Side side, Long bytes) const;
  void transfer(const std::byte* source, std::byte* target) const;

  DataType type_;
  Long bytes_;
  int deviceId_;
  std::array<Copy, 2> copies_;
  /// Threads that only read the buffer may still bring a side up to date.
  mutable Mutex mutex_;
};

}  // namespace sd
