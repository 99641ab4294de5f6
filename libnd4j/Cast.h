// Conversion of one value between any two element types, for CPU and GPU.
#pragma once

#include <bit>
#include <limits>
#include <type_traits>

#include "libnd4j/Types.h"

namespace sd {

template <class T>
concept HalfFloat = std::is_same_v<T, float16> || std::is_same_v<T, bfloat16>;

/// Narrows with the last bit set if anything was lost. A second rounding to 16 bits then equals a single one.
SD_HOST_DEVICE inline float roundToOdd(double value) {
  const auto nearest = static_cast<float>(value);
  const double back = nearest;
  const bool overshot = value < 0 ? back < value : back > value;
  const bool inexact = back < value || back > value;
  return detail::bitsFloat((detail::floatBits(nearest) - static_cast<uint32_t>(overshot)) |
                           static_cast<uint32_t>(inexact));
}

/// Likewise for an integer, which may not even fit in a double.
template <std::integral T>
SD_HOST_DEVICE float roundToOdd(T value) {
  if constexpr (sizeof(T) == 8) {
    constexpr T kDropped = 0x7ff;
    const auto approximate = static_cast<double>(value);
    const bool large = approximate > 0x1p52 || approximate < -0x1p52;
    if (large && (value & kDropped) != 0) value = (value & ~kDropped) | (kDropped + 1);
  }
  return roundToOdd(static_cast<double>(value));
}

/// Toward zero; NaN gives 0 and anything out of range the nearest limit, as on the JVM.
template <std::integral To, std::floating_point From>
SD_HOST_DEVICE To saturate(From value) {
  constexpr To kLowest = std::numeric_limits<To>::min();
  constexpr To kHighest = std::numeric_limits<To>::max();
  constexpr To kHalfRange = kHighest / 2 + 1;
  constexpr From kPastHighest = From{2} * static_cast<From>(kHalfRange);
  if (value >= kPastHighest) return kHighest;
  if (value > static_cast<From>(kLowest)) return static_cast<To>(value);
  return value < 0 ? kLowest : To{0};
}

/// Floats round to nearest even, once. Integers wrap. Anything non-zero is true.
template <class To, class From>
SD_HOST_DEVICE To castValue(From value) {
  if constexpr (std::is_same_v<From, BoolByte> && std::floating_point<To>) {
    // g++ vectorises this choice, but not a cast of the comparison.
    return value.byte != 0 ? To{1} : To{0};
  } else if constexpr (std::is_same_v<From, BoolByte>) {
    return castValue<To>(static_cast<uint8_t>(value.byte != 0));
  } else if constexpr (std::is_same_v<From, To>) {
    return value;
  } else if constexpr (HalfFloat<From>) {
    return castValue<To>(static_cast<float>(value));
  } else if constexpr (std::is_same_v<To, BoolByte>) {
    return {static_cast<uint8_t>(value != 0)};
  } else if constexpr (HalfFloat<To> && std::is_same_v<From, float>) {
    return To(value);
  } else if constexpr (HalfFloat<To>) {
    return To(roundToOdd(value));
  } else if constexpr (std::integral<To> && std::floating_point<From>) {
    return saturate<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace sd
