// Registers cannot be indexed, so a loop over them is unrolled, or else shifts them.
#pragma once

#ifdef __CUDA_ARCH__
#define SD_UNROLLED _Pragma("unroll")
#define SD_ROLLED _Pragma("unroll 1")
#else
#define SD_UNROLLED
#define SD_ROLLED
#endif
