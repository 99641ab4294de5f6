// A program that links Heap.cpp has the allocator's entry points replaced, to count and to fail.
#pragma once

#include <atomic>
#include <cstddef>

namespace sd::test {

inline std::atomic<size_t> bytesAllocated = 0;

/// Each allocation counts it down, and the one that finds it at 0 fails.
inline std::atomic<long> allocationsBeforeFailure = -1;

}  // namespace sd::test
