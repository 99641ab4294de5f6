// The stream on which a call works on a GPU, and what can be done with the work that is queued there.
#pragma once

#include <functional>
#include <memory>

#include "sd/Device.h"

namespace sd {

/// A point in a stream's work.
class DeviceEvent {
 public:
  virtual ~DeviceEvent() = default;

  virtual bool hasPassed() const = 0;
  virtual void wait() const = 0;
  /// Makes the later work on the call's stream wait for this point. The host does not wait.
  virtual void holdBackStream() const = 0;
};

/// Work that has been captured, with all its addresses and arguments, and can be queued again by one launch.
class CapturedWork {
 public:
  virtual ~CapturedWork() = default;

  virtual void launch() const = 0;
};

/// All of these work on the call's stream. Whatever the device reports as an error is refused.
class DeviceStreams {
 public:
  DeviceStreams(const DeviceStreams&) = delete;
  DeviceStreams& operator=(const DeviceStreams&) = delete;

  /// The cudaStream_t for calls that name none. Each thread has its own.
  virtual void* ownStream() const = 0;
  virtual void wait(Device device) const = 0;
  /// Waits for all the device's streams.
  virtual void waitForAll(Device device) const = 0;
  /// The point after all that has been queued.
  virtual std::unique_ptr<DeviceEvent> mark(Device device) const = 0;

  /// Runs nothing of what `queue` queues, which must neither wait nor allocate. Null if the capture fails.
  virtual std::unique_ptr<CapturedWork> capture(Device device, const std::function<void()>& queue) const = 0;
  /// Whether the caller is capturing the stream.
  virtual bool isCapturing(Device device) const = 0;

 protected:
  DeviceStreams() = default;
  ~DeviceStreams() = default;
};

/// Refuses in the CPU library.
const DeviceStreams& deviceStreams();

/// While it lives, this thread's device work is queued on a given stream, and nobody waits for it.
class StreamScope {
 public:
  /// `stream` points to a cudaStream_t. Null changes nothing.
  explicit StreamScope(void* const* stream) : StreamScope(stream, stream != nullptr) {}
  /// A scope in which each call waits again, as it does outside any.
  static StreamScope none() { return {nullptr, true}; }
  ~StreamScope() {
    if (active_) exchange(outer_);
  }
  StreamScope(const StreamScope&) = delete;
  StreamScope& operator=(const StreamScope&) = delete;

  /// The innermost scope's stream, or null.
  static void* const* current();

 private:
  StreamScope(void* const* stream, bool active) : active_(active), outer_(active ? exchange(stream) : nullptr) {}
  static void* const* exchange(void* const* stream);

  bool active_;
  void* const* outer_;
};

/// Runs `work`, whose calls on a GPU then wait once, at its end. On a caller's stream they do not wait at all.
template <class Work>
void queueTogether(Device device, Work work) {
  if (device.isHost() || StreamScope::current() != nullptr) return work();
  void* stream = deviceStreams().ownStream();
  const StreamScope scope(&stream);
  try {
    work();
  } catch (...) {
    // The caller may free the arrays of what is queued.
    deviceStreams().wait(device);
    throw;
  }
  deviceStreams().wait(device);
}

}  // namespace sd
