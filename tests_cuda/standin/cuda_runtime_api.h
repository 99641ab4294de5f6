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
  cudaErrorIllegalState = 401,
  cudaErrorNotReady = 600,
  cudaErrorIllegalAddress = 700,
  cudaErrorStreamCaptureUnsupported = 900,
  cudaErrorStreamCaptureInvalidated = 901,
  cudaErrorStreamCaptureIsolation = 905,
  cudaErrorStreamCaptureImplicit = 906,
  cudaErrorStreamCaptureWrongThread = 908,
  cudaErrorUnknown = 999,
};
enum cudaDeviceAttr { cudaDevAttrComputeCapabilityMajor = 75, cudaDevAttrComputeCapabilityMinor = 76 };
enum cudaMemcpyKind { cudaMemcpyDefault = 4 };
enum cudaMemoryType { cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice };
enum cudaMemAllocationType { cudaMemAllocationTypePinned = 1 };
enum cudaMemLocationType { cudaMemLocationTypeDevice = 1 };
enum cudaMemPoolAttr { cudaMemPoolAttrReleaseThreshold = 4 };
enum cudaStreamCaptureMode {
  cudaStreamCaptureModeGlobal,
  cudaStreamCaptureModeThreadLocal,
  cudaStreamCaptureModeRelaxed
};
enum cudaStreamCaptureStatus {
  cudaStreamCaptureStatusNone,
  cudaStreamCaptureStatusActive,
  cudaStreamCaptureStatusInvalidated
};
inline constexpr unsigned cudaStreamDefault = 0;
inline constexpr unsigned cudaStreamNonBlocking = 1;
inline constexpr unsigned cudaEventDisableTiming = 2;

using cudaStream_t = struct StandInStream*;
using cudaEvent_t = struct StandInEvent*;
using cudaGraph_t = struct StandInGraph*;
using cudaGraphExec_t = struct StandInGraph*;
using cudaMemPool_t = struct StandInPool*;

#define cudaStreamPerThread (reinterpret_cast<cudaStream_t>(2))  // NOLINT(performance-no-int-to-ptr)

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
SD_EXPORT cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags);

SD_EXPORT cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
SD_EXPORT cudaError_t cudaEventDestroy(cudaEvent_t event);
SD_EXPORT cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
SD_EXPORT cudaError_t cudaEventQuery(cudaEvent_t event);
SD_EXPORT cudaError_t cudaEventSynchronize(cudaEvent_t event);

SD_EXPORT cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode);
SD_EXPORT cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph);
SD_EXPORT cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status);
SD_EXPORT cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags);
SD_EXPORT cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream);
SD_EXPORT cudaError_t cudaGraphDestroy(cudaGraph_t graph);
SD_EXPORT cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable);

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
