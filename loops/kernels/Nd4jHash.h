// The hash behind ND4J's random numbers. It is weak, and serves only to give ND4J's programs their usual numbers.
#pragma once

#include <cstdint>

#include "sd/Export.h"

namespace sd {

SD_HOST_DEVICE constexpr uint32_t rotatedLeft(uint32_t bits, int count) { return bits << count | bits >> (32 - count); }

/// `root` and `node` are the low halves of the generator's two states.
SD_HOST_DEVICE constexpr uint32_t nd4jHash(uint32_t root, uint32_t node, uint32_t index) {
  const uint32_t k = index + 2;
  const uint32_t a = root | k * (node + 24243287);
  const uint32_t b = node ^ k * (a + 723829);
  return 5 * rotatedLeft((a ^ b) * 0x9E3779BB, 5);
}

/// A hash as a number from 0 up to 1.
SD_HOST_DEVICE constexpr float nd4jFraction(uint32_t hash) {
  return static_cast<float>(static_cast<int32_t>(hash >> 9)) * 0x1p-23F;
}

}  // namespace sd
