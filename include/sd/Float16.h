// The two 16-bit floats. They only store: arithmetic on them happens in float32.
#pragma once

#include <bit>
#include <cstdint>

#include "sd/Export.h"

namespace sd {
namespace detail {

SD_HOST_DEVICE constexpr uint32_t floatBits(float value) { return std::bit_cast<uint32_t>(value); }
SD_HOST_DEVICE constexpr float bitsFloat(uint32_t bits) { return std::bit_cast<float>(bits); }

/// Drops the low `count` bits, rounding to nearest even.
SD_HOST_DEVICE constexpr uint32_t shiftRounded(uint32_t bits, int count) {
  return (bits + (1U << (count - 1)) - 1 + ((bits >> count) & 1U)) >> count;
}

inline constexpr uint32_t kFloatInfinity = 0x7f800000;
inline constexpr uint32_t kFloatMagnitude = 0x7fffffff;

}  // namespace detail

/// IEEE binary16. Conversions give the same bits as the F16C instructions, NaN payloads included.
struct float16 {
  uint16_t bits;

  float16() = default;

  SD_HOST_DEVICE constexpr explicit float16(float value) : bits(0) {
    const uint32_t sign = (detail::floatBits(value) >> 16) & 0x8000U;
    const uint32_t magnitude = detail::floatBits(value) & detail::kFloatMagnitude;
    uint32_t rounded = 0x7c00;
    if (magnitude > detail::kFloatInfinity) {
      rounded = 0x7e00U | ((magnitude >> 13) & 0x3ffU);
    } else if (magnitude < detail::floatBits(0x1p-14F)) {
      // Floats near 0.5 are spaced like float16's subnormals, so the addition does the rounding.
      rounded = detail::floatBits(detail::bitsFloat(magnitude) + 0.5F) - detail::floatBits(0.5F);
    } else if (magnitude < detail::floatBits(0x1p16F)) {
      rounded = detail::shiftRounded(magnitude - kRebias, 13);
    }
    bits = static_cast<uint16_t>(sign | rounded);
  }

  SD_HOST_DEVICE constexpr operator float() const {
    const uint32_t magnitude = bits & 0x7fffU;
    uint32_t widened = (magnitude << 13) + kRebias;
    if (magnitude < 0x400) widened = detail::floatBits(static_cast<float>(magnitude) * 0x1p-24F);
    if (magnitude >= 0x7c00) widened |= detail::kFloatInfinity;
    if (magnitude > 0x7c00) widened |= 0x400000U;
    return detail::bitsFloat(widened | ((bits & 0x8000U) << 16));
  }

 private:
  static constexpr uint32_t kRebias = (127U - 15U) << 23;
};

/// The upper half of a float32, rounded to nearest even.
struct bfloat16 {
  uint16_t bits;

  bfloat16() = default;

  SD_HOST_DEVICE constexpr explicit bfloat16(float value) : bits(0) {
    const uint32_t wide = detail::floatBits(value);
    const bool isNan = (wide & detail::kFloatMagnitude) > detail::kFloatInfinity;
    bits = static_cast<uint16_t>(isNan ? (wide >> 16) | 0x40U : detail::shiftRounded(wide, 16));
  }

  SD_HOST_DEVICE constexpr operator float() const { return detail::bitsFloat(static_cast<uint32_t>(bits) << 16); }
};

}  // namespace sd
