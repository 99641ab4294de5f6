#pragma once

#include <array>
#include <cstdint>

#include "sd/Export.h"

namespace sd {

/// The random word that follows from a key and a number: Threefry-2x32 with 20 rounds (Salmon, Moraes, Dror and Shaw,
/// 2011). It only adds, rotates and flips 32-bit words, so a compiler vectorises a loop of it on any target.
[[gnu::always_inline]] SD_HOST_DEVICE inline uint64_t threefry(uint64_t key, uint64_t number) {
  constexpr std::array kRotations{13, 15, 26, 6, 17, 29, 16, 24};
  constexpr uint32_t kParity = 0x1BD11BDA;
  const auto low = static_cast<uint32_t>(key);
  const auto high = static_cast<uint32_t>(key >> 32);
  const std::array keys{low, high, low ^ high ^ kParity};
  uint32_t a = static_cast<uint32_t>(number) + keys[0];
  uint32_t b = static_cast<uint32_t>(number >> 32) + keys[1];
#ifndef __CUDACC__
#pragma GCC unroll 20
#endif
  for (uint32_t round = 1; round <= 20; ++round) {
    const int rotation = kRotations[(round - 1) % 8];
    a += b;
    b = (b << rotation | b >> (32 - rotation)) ^ a;
    if (round % 4 != 0) continue;
    a += keys[round / 4 % 3];
    b += keys[(round / 4 + 1) % 3] + round / 4;
  }
  return uint64_t{b} << 32 | a;
}

}  // namespace sd
