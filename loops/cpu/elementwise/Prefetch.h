#pragma once

#include <cstdint>

#include "libnd4j/Memory.h"

namespace sd::cpu {

inline constexpr Long kPrefetchBytes = 1024;

/// Up to this cost, in additions, a loop runs at the speed of memory. With AVX-512 it then runs ahead far enough by
/// itself, and prefetching only slows it.
inline constexpr int kCheapCost = 2;

/// Asks for the `Bytes` that lie `distance` bytes further on. They may be past the array, or in its next tile.
template <size_t Bytes>
[[gnu::always_inline]] inline void prefetchAhead(const void* address, Long distance = kPrefetchBytes) {
  for (size_t line = 0; line < Bytes; line += kCacheLine) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave the array
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(address) + distance + line));
  }
}

}  // namespace sd::cpu
