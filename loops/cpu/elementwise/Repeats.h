// Writes each of many small cells several times over, by shuffling 16 bytes of cells at a time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "sd/ListView.h"

namespace sd::cpu {

/// What a repeater may write past the end of its target: less than the widest vector.
inline constexpr Long kBlockSlack = 64;

struct RepeatPattern {
  static constexpr Long kWindowBytes = 16;
  static constexpr Long kMaxBytes = 512;

  /// Says whether such cells fit a pattern.
  bool make(Long givenCellBytes, Long givenTimes);

  Long cellBytes;
  Long times;
  /// The cells that one window serves, and for each byte that they become, its place in the window.
  Long cells;
  std::array<uint8_t, kMaxBytes> places;
};

/// Source and target are dense and apart, and need no alignment.
using Repeater = void (*)(const RepeatPattern& pattern, const std::byte* source, Long cells, std::byte* target);

Repeater repeater();

}  // namespace sd::cpu
