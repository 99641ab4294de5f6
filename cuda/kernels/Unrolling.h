// Registers cannot be indexed, so a loop over them is unrolled, or else shifts them.
#pragma once

#include "loops/lanes/Target.h"

#ifdef __CUDA_ARCH__
#define SD_UNROLLED _Pragma("unroll")
#define SD_ROLLED _Pragma("unroll 1")
#else
#define SD_UNROLLED
#define SD_ROLLED
#endif

/// SD_LANES, for code that only a kernel's thread can run.
#ifdef __CUDACC__
#define SD_DEVICE __device__ __forceinline__
#else
#define SD_DEVICE SD_LANES
#endif
