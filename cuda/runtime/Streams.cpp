// Events, and the capture of queued work as a CUDA Graph.

#include "cuda/runtime/Streams.h"

#include <map>

#include "cuda/runtime/Runtime.h"
#include "libnd4j/Mutex.h"
#include "sd/Error.h"

namespace sd::cuda {
namespace {

/// Owns a handle of CUDA's. A failure to destroy it has nobody to go to.
template <class Handle, cudaError_t (*Destroy)(Handle)>
struct Owned {
  Handle handle = nullptr;

  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (handle != nullptr && Destroy(handle) != cudaSuccess) cudaGetLastError();
  }
};

class Event final : public DeviceEvent {
 public:
  explicit Event(Device device) : device_(device) {
    const DeviceScope scope(device);
    check(cudaEventCreateWithFlags(&event_.handle, cudaEventDisableTiming), "create an event");
    check(cudaEventRecord(event_.handle, stream()), "record an event");
  }

  bool hasPassed() const override {
    if (cudaEventQuery(event_.handle) == cudaSuccess) return true;
    cudaGetLastError();
    return false;
  }

  void wait() const override { check(cudaEventSynchronize(event_.handle), "finish the run"); }

  void holdBackStream() const override {
    const DeviceScope scope(device_);
    check(cudaStreamWaitEvent(stream(), event_.handle, 0), "order two streams");
  }

 private:
  Device device_;
  Owned<cudaEvent_t, cudaEventDestroy> event_;
};

class CudaGraph final : public CapturedWork {
 public:
  CudaGraph(Device device, cudaGraph_t graph) : device_(device) {
    check(cudaGraphInstantiate(&executable_.handle, graph, 0), "instantiate a graph");
  }

  void launch() const override {
    const DeviceScope scope(device_);
    check(cudaGraphLaunch(executable_.handle, stream()), "launch a graph");
  }

 private:
  Device device_;
  Owned<cudaGraphExec_t, cudaGraphExecDestroy> executable_;
};

/// CUDA refuses to wait for a device while one of its streams is being captured, so the two take turns.
struct Captures {
  Mutex mutex;
  /// A stream for each device. It does not block, so other threads can use the default stream during a capture.
  std::map<int, cudaStream_t> streams;
};

Captures& captures() {
  // Other threads may still call while the process exits.
  static auto& all = *new Captures;
  return all;
}

/// Throws if any step fails, and leaves the stream ready for another capture.
std::unique_ptr<CapturedWork> captureOn(cudaStream_t own, Device device, const std::function<void()>& queue) {
  Owned<cudaGraph_t, cudaGraphDestroy> graph;
  // In this mode, other threads may still allocate.
  check(cudaStreamBeginCapture(own, cudaStreamCaptureModeThreadLocal), "begin a capture");
  try {
    void* address = own;
    const StreamScope scope(&address);
    queue();
  } catch (...) {
    cudaStreamEndCapture(own, &graph.handle);
    cudaGetLastError();
    throw;
  }
  check(cudaStreamEndCapture(own, &graph.handle), "end a capture");
  return std::make_unique<CudaGraph>(device, graph.handle);
}

class CudaStreams final : public DeviceStreams {
 public:
  void* ownStream() const override { return cudaStreamPerThread; }

  void wait(Device device) const override {
    const DeviceScope scope(device);
    check(cudaStreamSynchronize(stream()), "finish the call");
  }

  void waitForAll(Device device) const override {
    const DeviceScope scope(device);
    const std::scoped_lock lock(captures().mutex);
    check(cudaDeviceSynchronize(), "finish the device's work");
  }

  std::unique_ptr<DeviceEvent> mark(Device device) const override { return std::make_unique<Event>(device); }

  std::unique_ptr<CapturedWork> capture(Device device, const std::function<void()>& queue) const override {
    const DeviceScope scope(device);
    const std::scoped_lock lock(captures().mutex);
    try {
      cudaStream_t& own = captures().streams[device.index()];
      if (own == nullptr) check(cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking), "create a stream");
      return captureOn(own, device, queue);
    } catch (const Error&) {
      return nullptr;
    }
  }

  bool isCapturing(Device device) const override {
    const DeviceScope scope(device);
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    check(cudaStreamIsCapturing(stream(), &status), "look at the stream");
    return status != cudaStreamCaptureStatusNone;
  }
};

}  // namespace

const DeviceStreams& cudaStreams() {
  static constinit const CudaStreams kStreams;
  return kStreams;
}

}  // namespace sd::cuda
