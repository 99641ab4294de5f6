#pragma once

#include "cuda/runtime/Runtime.h"
#include "libnd4j/Mutex.h"
#include "sd/ListView.h"

namespace sd::cuda {

/// Memory in the order of the call's stream. A pool of its own leaves the settings of the program's default pool alone.
class MemoryPool {
 public:
  /// The device must be the current one, here and below.
  static MemoryPool& of(Device device);

  cudaError_t allocate(void** address, Long bytes);
  cudaError_t free(void* address, Long bytes);

 private:
  explicit MemoryPool(Device device);
  cudaError_t count(Long bytes);

  cudaMemPool_t pool_ = nullptr;
  /// It keeps this much beside what is in use, since getting memory anew takes milliseconds.
  Long spareBytes_;
  Mutex mutex_;
  Long usedBytes_ = 0;
};

}  // namespace sd::cuda
