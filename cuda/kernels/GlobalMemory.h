// The one way by which a kernel reaches device memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "sd/ListView.h"

namespace sd::cuda {

#ifndef __CUDACC__
/// Where kernels run on the host, their harness supplies this.
void* resolveOnHost(const void* address, size_t bytes);
#endif

/// `address` must be a multiple of T's size, or of 16 bytes.
template <class T>
SD_HOST_DEVICE T& inGlobalMemory(const void* address) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(address));
#elif !defined(__CUDACC__)
  address = resolveOnHost(address, sizeof(T));
#endif
  return *static_cast<T*>(const_cast<void*>(address));
}

template <class T>
SD_HOST_DEVICE T& elementOf(const void* array, Long index) {
  return inGlobalMemory<T>(static_cast<const T*>(array) + index);
}

// For elements of 32 or 64 bits, whose type does not matter.

SD_HOST_DEVICE inline uint64_t loadBits(const void* array, Long index, int bits) {
  return bits == 32 ? elementOf<uint32_t>(array, index) : elementOf<uint64_t>(array, index);
}

SD_HOST_DEVICE inline void storeBits(void* array, Long index, int bits, uint64_t value) {
  if (bits == 32) {
    elementOf<uint32_t>(array, index) = static_cast<uint32_t>(value);
  } else {
    elementOf<uint64_t>(array, index) = value;
  }
}

}  // namespace sd::cuda
