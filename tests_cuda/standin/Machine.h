// The state that the stand-in's files share.
#pragma once

#include <functional>
#include <mutex>

#include "standin/Heap.h"
#include "standin/StandIn.h"

namespace sd::standin {

inline constexpr int kDevices = 2;

struct Machine {
  std::mutex mutex;
  Heap heap;
  Settings settings;
  Statistics statistics;
  Long calls = 0;
  Long releaseThreshold = 0;
  bool failed = false;
  /// The device whose work is running.
  int runningDevice = 0;
};

Machine& machine();

/// What CUDA keeps for each thread.
struct ThreadState {
  int device = 0;
  /// Whether a call has made a context current, as cuBLAS needs. Only cudaSetDevice is sure to.
  bool hasContext = false;
  cudaError_t lastError = cudaSuccess;
};

ThreadState& thisThread();

/// Runs the body of a runtime call, unless the device has failed or this call is to fail.
cudaError_t call(const std::function<cudaError_t()>& body);

/// Makes the device fail, for a fault of the work that is running.
void fail(const std::string& reason);

// These are for the body of a call.

enum class WorkKind { Kernel, Transfer, Bookkeeping };

/// Queues the work, or captures it.
cudaError_t enqueue(cudaStream_t stream, WorkKind kind, std::function<void()> work);
cudaError_t synchronize(cudaStream_t stream);
int deviceOf(cudaStream_t stream);
/// An error if the stream is being captured, which spoils the capture.
cudaError_t requireUncaptured(cudaStream_t stream);
/// Likewise for a call such as cudaMalloc, during a capture that forbids unsafe calls on this thread.
cudaError_t requireUnsafeCallsAllowed();

/// Queues one of CUB's or cuBLAS's algorithms, which fail on an error that an earlier call left with the thread.
cudaError_t launchAlgorithm(cudaStream_t stream, std::function<void()> work);
/// For work that is running. Throws unless the range is live memory of its device.
std::byte* resolveRange(const void* address, size_t bytes);

}  // namespace sd::standin
