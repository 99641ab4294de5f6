#pragma once

#include "sd/Export.h"

namespace sd {

/// The instruction set that the CPU kernels use on this machine: "AVX3" (AVX-512), "AVX2", "NEON" or "portable".
SD_EXPORT const char* instructionSet();

/// The most threads that a call from this thread uses: OpenMP's setting, capped by SD_MAX_THREADS and
/// SD_MASTER_THREADS.
SD_EXPORT int maxThreads();

/// Sets OpenMP's thread count for calls from this thread.
SD_EXPORT void setMaxThreads(int count);

}  // namespace sd
