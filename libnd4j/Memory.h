#pragma once

#include <bit>
#include <cstddef>
#include <memory>

#include "sd/ListView.h"

namespace sd {

inline constexpr Long kCacheLine = 64;

/// Uninitialised host memory that starts on a cache line; null for 0 bytes. Refuses if there is not enough.
std::shared_ptr<std::byte> allocateHost(Long bytes);

/// Refuses as `allocateHost` would, and keeps nothing. It holds a large table in a standard container to the limit.
inline void requireRoom(Long bytes) { allocateHost(bytes); }

constexpr Long divideUp(Long value, Long divisor) { return (value + divisor - 1) / divisor; }
constexpr Long roundUp(Long value, Long multiple) { return divideUp(value, multiple) * multiple; }
constexpr Long powerOfTwoFrom(Long value) { return static_cast<Long>(std::bit_ceil(static_cast<uint64_t>(value))); }

}  // namespace sd
