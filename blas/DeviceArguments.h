// The C API's device pointers and streams. The CPU library reads none of them, so there they may be anything.
#pragma once

#include "NativeOps.h"
#include "libnd4j/DeviceMemory.h"
#include "sd/NDArray.h"

namespace sd::capi {

inline bool takesDeviceArguments() { return linkedDeviceMemory() != nullptr; }

/// Where an array's data is said to be. A device pointer wins.
struct Pointers {
  void* host = nullptr;
  void* device = nullptr;

  /// Entry `index` of a table with `count` host pointers, and then as many device pointers.
  static Pointers inTable(Nd4jPointer* table, int count, int index) {
    return {table[index], takesDeviceArguments() ? table[count + index] : nullptr};
  }

  bool isOnDevice() const { return takesDeviceArguments() && device != nullptr; }

  NDArray array(const ShapeInfo& shape) const {
    if (!isOnDevice() || shape.length() == 0) return {host, shape};
    return {device, shape, deviceMemory().locateOnGpu(device)};
  }
};

/// The address of the cudaStream_t among libnd4j's extra pointers, or null.
inline void* const* streamAmong(Nd4jPointer* extraPointers) {
  return takesDeviceArguments() && extraPointers != nullptr ? static_cast<void* const*>(extraPointers[1]) : nullptr;
}

}  // namespace sd::capi
