// The stand-in's streams, events and graphs. A capture has these rules, and breaking one spoils it:
//
// - The legacy default stream cannot be captured, nor used while a blocking stream is.
// - Nobody may wait for a capturing stream, or for its device.
// - Unless its mode is relaxed, a capture ends on its own thread, which meanwhile makes no unsafe call, such as
//   cudaMalloc. In the global mode, no thread does.
// - A capturing stream cannot wait for an event from outside its capture.
//
// CUDA can also capture events, allocations and graphs. sdops must not, so the stand-in refuses those too.
#include <algorithm>
#include <deque>
#include <list>
#include <optional>
#include <thread>
#include <utility>

#include "standin/Machine.h"

struct StandInGraph {
  std::vector<std::function<void()>> work = {};
  sd::Long kernels = 0;
};

struct StandInStream {
  struct Queued {
    sd::standin::WorkKind kind;
    std::function<void()> work;
  };

  struct Capture {
    cudaStreamCaptureMode mode;
    std::thread::id thread = std::this_thread::get_id();
    bool isSpoilt = false;
    StandInGraph graph = {};
  };

  int device;
  bool blocks = true;
  std::deque<Queued> queue = {};
  /// How much has left the queue.
  size_t finished = 0;
  std::optional<Capture> capture = {};

  size_t end() const { return finished + queue.size(); }
};

struct StandInEvent {
  StandInStream* stream = nullptr;
  size_t place = 0;
};

namespace sd::standin {
namespace {

/// The first are the devices' legacy default streams. None is ever removed, since events point to them.
std::list<StandInStream>& streams() {
  static auto& all = *new std::list<StandInStream>{{0}, {1}};
  return all;
}

StandInStream& streamOf(cudaStream_t stream) {
  const int device = thisThread().device;
  if (stream == nullptr) return *std::next(streams().begin(), device);
  if (stream != cudaStreamPerThread) return *stream;
  thread_local std::array<StandInStream*, kDevices> own{};
  if (own[device] == nullptr) own[device] = &streams().emplace_back(StandInStream{device});
  return *own[device];
}

/// Spoils the captures that `conflicts` selects, and returns `error` if there are any.
template <class Conflicts>
cudaError_t spoilCaptures(cudaError_t error, Conflicts conflicts) {
  cudaError_t found = cudaSuccess;
  for (StandInStream& stream : streams()) {
    if (!stream.capture.has_value() || !conflicts(stream)) continue;
    stream.capture->isSpoilt = true;
    found = error;
  }
  return found;
}

cudaError_t requireUsable(cudaStream_t stream) {
  if (stream != nullptr) return cudaSuccess;
  return spoilCaptures(cudaErrorStreamCaptureImplicit,
                       [](const StandInStream& other) { return other.blocks && other.device == thisThread().device; });
}

/// Runs the stream's work up to `place`. Says whether any of it took time.
bool runUpTo(StandInStream& stream, size_t place) {
  bool tookTime = false;
  while (stream.finished < place) {
    const auto [kind, work] = std::move(stream.queue.front());
    stream.queue.pop_front();
    ++stream.finished;
    tookTime = tookTime || kind != WorkKind::Bookkeeping;
    machine().runningDevice = stream.device;
    try {
      work();
    } catch (const std::runtime_error& fault) {
      fail(fault.what());
    }
  }
  return tookTime;
}

cudaError_t afterWait(bool tookTime) {
  machine().statistics.waits += tookTime ? 1 : 0;
  return machine().failed ? cudaErrorIllegalAddress : cudaSuccess;
}

}  // namespace

int deviceOf(cudaStream_t stream) { return streamOf(stream).device; }

cudaError_t requireUncaptured(cudaStream_t stream) {
  if (const cudaError_t error = requireUsable(stream)) return error;
  std::optional<StandInStream::Capture>& capture = streamOf(stream).capture;
  if (!capture.has_value()) return cudaSuccess;
  capture->isSpoilt = true;
  return cudaErrorStreamCaptureUnsupported;
}

cudaError_t requireUnsafeCallsAllowed() {
  return spoilCaptures(cudaErrorStreamCaptureUnsupported, [](const StandInStream& stream) {
    const bool isOwn = stream.capture->thread == std::this_thread::get_id();
    return stream.capture->mode == cudaStreamCaptureModeGlobal ||
           (isOwn && stream.capture->mode == cudaStreamCaptureModeThreadLocal);
  });
}

cudaError_t enqueue(cudaStream_t stream, WorkKind kind, std::function<void()> work) {
  StandInStream& own = streamOf(stream);
  if (own.device != thisThread().device) return cudaErrorInvalidResourceHandle;
  if (const cudaError_t error = requireUsable(stream)) return error;
  const Long kernels = kind == WorkKind::Kernel ? 1 : 0;
  if (own.capture.has_value()) {
    own.capture->graph.work.push_back(std::move(work));
    own.capture->graph.kernels += kernels;
    return own.capture->isSpoilt ? cudaErrorStreamCaptureInvalidated : cudaSuccess;
  }
  machine().statistics.launches += kernels;
  machine().statistics.kernels += kernels;
  own.queue.push_back({kind, std::move(work)});
  return cudaSuccess;
}

cudaError_t synchronize(cudaStream_t stream) {
  if (const cudaError_t error = requireUncaptured(stream)) return error;
  return afterWait(runUpTo(streamOf(stream), streamOf(stream).end()));
}

cudaError_t launchAlgorithm(cudaStream_t stream, std::function<void()> work) {
  return call([&] {
    const cudaError_t left = thisThread().lastError;
    return left != cudaSuccess ? left : enqueue(stream, WorkKind::Kernel, std::move(work));
  });
}

}  // namespace sd::standin

using namespace sd::standin;

cudaError_t cudaDeviceSynchronize() {
  return call([] {
    const auto isOwn = [](const StandInStream& stream) { return stream.device == thisThread().device; };
    if (const cudaError_t error = spoilCaptures(cudaErrorStreamCaptureUnsupported, isOwn)) return error;
    bool tookTime = false;
    for (StandInStream& stream : streams()) tookTime = (isOwn(stream) && runUpTo(stream, stream.end())) || tookTime;
    return afterWait(tookTime);
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return call([&] {
    *stream = &streams().emplace_back(StandInStream{thisThread().device, flags != cudaStreamNonBlocking});
    return cudaSuccess;
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) { return cudaStreamSynchronize(stream); }

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call([&] { return synchronize(stream); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return call([&] {
    if (requireUncaptured(stream) != cudaSuccess) return cudaErrorStreamCaptureIsolation;
    return enqueue(stream, WorkKind::Bookkeeping, [point = *event] { runUpTo(*point.stream, point.place); });
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return call([&] {
    *event = new StandInEvent;
    return cudaSuccess;
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call([&] {
    *event = {&streamOf(stream), streamOf(stream).end()};
    return requireUncaptured(stream);
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call([&] { return event->stream->finished >= event->place ? cudaSuccess : cudaErrorNotReady; });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call([&] { return afterWait(runUpTo(*event->stream, event->place)); });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return call([&] {
    if (stream == nullptr) return cudaErrorStreamCaptureUnsupported;
    if (streamOf(stream).capture.has_value()) return cudaErrorIllegalState;
    streamOf(stream).capture = {mode};
    ++machine().statistics.captures;
    return cudaSuccess;
  });
}

/// Even a call that fails ends the capture.
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  *graph = nullptr;
  std::optional<StandInStream::Capture> capture;
  {
    const std::scoped_lock lock(machine().mutex);
    capture = std::exchange(streamOf(stream).capture, std::nullopt);
  }
  return call([&] {
    if (!capture.has_value()) return cudaErrorIllegalState;
    if (capture->mode != cudaStreamCaptureModeRelaxed && capture->thread != std::this_thread::get_id())
      return cudaErrorStreamCaptureWrongThread;
    if (capture->isSpoilt) return cudaErrorStreamCaptureInvalidated;
    *graph = new StandInGraph(std::move(capture->graph));
    return cudaSuccess;
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return call([&] {
    const std::optional<StandInStream::Capture>& capture = streamOf(stream).capture;
    *status = !capture.has_value() ? cudaStreamCaptureStatusNone
              : capture->isSpoilt  ? cudaStreamCaptureStatusInvalidated
                                   : cudaStreamCaptureStatusActive;
    return cudaSuccess;
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long /*flags*/) {
  return call([&] {
    *executable = new StandInGraph(*graph);
    return cudaSuccess;
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return call([&] {
    if (const cudaError_t error = requireUncaptured(stream)) return error;
    ++machine().statistics.graphLaunches;
    machine().statistics.kernels += executable->kernels;
    return enqueue(stream, WorkKind::Transfer, [all = executable->work] {
      for (const std::function<void()>& work : all) work();
    });
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) { return cudaGraphDestroy(executable); }
