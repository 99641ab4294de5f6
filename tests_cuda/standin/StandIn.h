// Two stand-in GPUs, as strict as CUDA allows a real one to be:
//
// - Their addresses lie outside the host's address space, so host code that touches one crashes.
// - An access from a kernel must be aligned, and inside a live block of its own device. Otherwise the device fails.
// - New memory holds garbage, and so does a block's shared memory.
// - Nothing that is queued runs before its own stream is waited for, and no stream waits for another but by an event.
// - Blocks and threads run in a different order from launch to launch. A thread runs on until a barrier or a shuffle.
// - A stream's capture follows the rules of CUDA's headers. Streams.cpp lists them.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <map>
#include <string>
#include <vector>

#include "sd/ListView.h"

namespace sd::standin {

struct Statistics {
  /// Kernels and calls of CUB or cuBLAS: those that the host has launched one by one, and those in launched graphs too.
  Long launches = 0;
  Long kernels = 0;
  Long graphLaunches = 0;
  Long captures = 0;
  /// The kernels that have been launched or captured, by the mangled name of their argument's type.
  std::map<std::string, Long> kernelsByArgument = {};
  /// The times that the host has stopped for work that had not run yet.
  Long waits = 0;
  Long allocations = 0;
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
  /// For huge arrays. If there are any, new memory holds zeros, and a launch runs only the blocks near these shares of
  /// its grid.
  std::vector<double> sparse = {};
  /// Whether each thread of a block is a thread of the system, so that ThreadSanitizer can see a missing barrier.
  bool realThreads = false;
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

}  // namespace sd::standin
