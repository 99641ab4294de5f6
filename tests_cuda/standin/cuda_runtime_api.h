// The part of CUDA's runtime API that sdops uses, for running its CUDA back end on the host. StandIn.h has the rules.
#pragma once

#include <cstddef>

#include "sd/Export.h"

enum cudaError_t {
  cudaSuccess = 0,
  cudaErrorInvalidValue = 1,
  cudaErrorMemoryAllocation = 2,
  cudaErrorInvalidConfiguration = 9,
  cudaErrorInvalidDevice = 101,
  cudaErrorNoKernelImageForDevice = 209,
  cudaErrorInvalidResourceHandle = 400,
  cudaErrorIllegalAddress = 700,
  cudaErrorUnknown = 999,
};
enum cudaDeviceAttr { cudaDevAttrComputeCapabilityMajor = 75, cudaDevAttrComputeCapabilityMinor = 76 };
enum cudaMemcpyKind { cudaMemcpyDefault = 4 };
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice };
enum cudaMemAllocationType { cudaMemAllocationTypePinned = 1 };
enum cudaMemLocationType { cudaMemLocationTypeDevice = 1 };
enum cudaMemPoolAttr { cudaMemPoolAttrReleaseThreshold = 4 };
inline constexpr unsigned cudaStreamNonBlocking = 1;

using cudaStream_t = struct StandInStream*;
using cudaMemPool_t = struct StandInPool*;

struct cudaMemPoolProps {
  cudaMemAllocationType allocType;
  struct {
    cudaMemLocationType type;
    int id;
  } location;
};

struct cudaPointerAttributes {
  cudaMemoryType type;
  int device;
  void* devicePointer;
};

SD_EXPORT cudaError_t cudaGetLastError();
SD_EXPORT const char* cudaGetErrorString(cudaError_t error);
SD_EXPORT cudaError_t cudaGetDeviceCount(int* count);
SD_EXPORT cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
SD_EXPORT cudaError_t cudaGetDevice(int* device);
SD_EXPORT cudaError_t cudaSetDevice(int device);
SD_EXPORT cudaError_t cudaDeviceSynchronize();

SD_EXPORT cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
SD_EXPORT cudaError_t cudaStreamDestroy(cudaStream_t stream);
SD_EXPORT cudaError_t cudaStreamSynchronize(cudaStream_t stream);

SD_EXPORT cudaError_t cudaMemGetInfo(size_t* unused, size_t* total);
SD_EXPORT cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties);
SD_EXPORT cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value);
SD_EXPORT cudaError_t cudaMallocFromPoolAsync(void** address, size_t bytes, cudaMemPool_t pool, cudaStream_t stream);
SD_EXPORT cudaError_t cudaFreeAsync(void* address, cudaStream_t stream);
SD_EXPORT cudaError_t cudaMalloc(void** address, size_t bytes);
SD_EXPORT cudaError_t cudaFree(void* address);
SD_EXPORT cudaError_t cudaMemsetAsync(void* address, int value, size_t bytes, cudaStream_t stream);
SD_EXPORT cudaError_t cudaMemcpyAsync(void* target, const void* source, size_t bytes, cudaMemcpyKind kind,
                                      cudaStream_t stream);
SD_EXPORT cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address);
