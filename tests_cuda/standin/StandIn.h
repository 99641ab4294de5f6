// Two stand-in GPUs, as strict as CUDA allows a real one to be:
//
// - Their addresses lie outside the host's address space, so host code that touches one crashes.
// - An access from a kernel must be aligned, and inside a live block of its own device. Otherwise the device fails.
// - New memory holds garbage.
// - Nothing that is queued runs before its own stream is waited for, and no stream waits for another.
// - Blocks and threads run in a different order from launch to launch.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <functional>

#include "sd/ListView.h"

namespace sd::standin {

struct Statistics {
  Long launches = 0;
  Long waits = 0;
  Long peakBytes = 0;
  /// With `measureTraffic`: the bytes that kernels moved, and those among them in 16-byte accesses.
  Long movedBytes = 0;
  Long wideBytes = 0;
  /// Summed over the warps: the distinct bytes that each touched, and the 32-byte sectors that these lie in.
  Long touchedBytes = 0;
  Long sectorBytes = 0;
};

struct Settings {
  bool measureTraffic = false;
  /// For huge arrays: new memory holds zeros, and a launch runs only its first and last few blocks.
  bool sparse = false;
  /// The runtime call, counted from 1, that fails.
  Long failingCall = 0;
  /// The kernels count as built for 80 and 100.
  std::array<int, 2> capabilities = {80, 80};
};

/// Also clears the statistics and revives a failed device.
SD_EXPORT void configure(const Settings& settings);
SD_EXPORT Statistics statistics();
SD_EXPORT Long callCount();
SD_EXPORT Long liveBytes();
/// The last that was set for any pool.
SD_EXPORT Long releaseThreshold();

// For the kernels' side.

/// Queues a launch. `runBlock` gets each block's number, and whether to run its threads backwards.
cudaError_t launch(cudaStream_t stream, Long blocks, std::function<void(uint32_t, bool)> runBlock);
void endWarp();

/// Queues one of CUB's algorithms, which fail on an error that an earlier call left with the thread.
cudaError_t launchAlgorithm(cudaStream_t stream, std::function<void()> work);
std::byte* resolveRange(const void* address, size_t bytes);

}  // namespace sd::standin
