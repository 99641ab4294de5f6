#pragma once

#include <cstdint>

#include "sd/Export.h"

namespace sd {

/// The instruction set that the CPU kernels use on this machine: "AVX3" (AVX-512), "AVX2", "NEON" or "portable".
SD_EXPORT const char* instructionSet();

/// The most threads that a call from this thread uses: OpenMP's setting, capped by the process's limit and by
/// SD_MAX_THREADS and SD_MASTER_THREADS.
SD_EXPORT int maxThreads();

/// Sets OpenMP's thread count for calls from this thread.
SD_EXPORT void setMaxThreads(int count);

/// The most threads that a call from any thread of the process uses: 1,024 until it is set.
SD_EXPORT int threadLimit();
SD_EXPORT void setThreadLimit(int count);

/// The bytes of host memory that arrays, weights and working buffers hold. Borrowed memory does not count.
SD_EXPORT int64_t memoryInUse();

/// A call that would take `memoryInUse()` past this many bytes is refused. 0, the default, sets no limit.
SD_EXPORT int64_t memoryLimit();
SD_EXPORT void setMemoryLimit(int64_t bytes);

}  // namespace sd
