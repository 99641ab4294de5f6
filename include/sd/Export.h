#pragma once

/* The library is built with hidden visibility; this marks its public surface. */
#define SD_EXPORT __attribute__((visibility("default")))

#ifdef __CUDACC__
#define SD_HOST_DEVICE __host__ __device__
#else
#define SD_HOST_DEVICE
#endif
