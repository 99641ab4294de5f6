// The part of the CUDA language that sdops's kernels use, so that a host compiler takes them unchanged.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <functional>
#include <typeinfo>

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names
#define __global__
#define __device__
#define __shared__
#define __maxnreg__(REGISTERS)
#define __noinline__
/// A reference spares each thread a copy of the argument.
#define __grid_constant__ &  // NOLINT(bugprone-macro-parentheses)

struct alignas(16) uint4 {
  unsigned x, y, z, w;
};

struct StandInIndex {
  unsigned x;
};

// Only the library uses them, and the tests load that at their start.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local StandInIndex threadIdx;
extern StandInIndex blockIdx;

int __syncthreads_or(int predicate);
inline void __syncthreads() { __syncthreads_or(0); }
uint32_t __shfl_sync(uint32_t lanes, uint32_t word, int lane);
/// Blocks run one after another.
inline void __threadfence() {}
// NOLINTEND(bugprone-reserved-identifier)

unsigned atomicAdd(unsigned* address, unsigned value);
unsigned long long atomicMax(unsigned long long* address, unsigned long long value);

enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize = 8 };

namespace sd::standin {

struct KernelLaunch {
  const void* function;
  const std::type_info* argumentType;
  unsigned blocks;
  int threads;
  size_t sharedBytes;
  std::function<void()> runThread;
};

cudaError_t launchKernel(KernelLaunch launch, cudaStream_t stream);
cudaError_t allowSharedBytes(const void* function, int bytes);

}  // namespace sd::standin

template <class Argument>
cudaError_t cudaLaunchKernel(void (*kernel)(const Argument&), unsigned blocks, int threads, void** arguments,
                             size_t sharedBytes, cudaStream_t stream) {
  return sd::standin::launchKernel(
      {reinterpret_cast<const void*>(kernel), &typeid(Argument), blocks, threads, sharedBytes,
       [kernel, argument = *static_cast<const Argument*>(arguments[0])] { kernel(argument); }},
      stream);
}

template <class Argument>
cudaError_t cudaFuncSetAttribute(void (*kernel)(const Argument&), cudaFuncAttribute /*attribute*/, int value) {
  return sd::standin::allowSharedBytes(reinterpret_cast<const void*>(kernel), value);
}
