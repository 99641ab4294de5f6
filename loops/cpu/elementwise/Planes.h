// Copies between two-dimensional strided views: the step by which tiles are packed and unpacked.
#pragma once

#include <cstddef>

#include "sd/ListView.h"

namespace sd::cpu {

/// Strides are in bytes.
struct CopyAxis {
  Long extent;
  Long sourceStride;
  Long targetStride;
};

/// Source and target are apart, and need no alignment.
using PlaneCopier = void (*)(const std::byte* source, std::byte* target, CopyAxis inner, CopyAxis outer);

PlaneCopier planeCopierFor(int elementSize);

}  // namespace sd::cpu
