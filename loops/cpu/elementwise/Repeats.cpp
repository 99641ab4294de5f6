#include "loops/cpu/elementwise/Repeats.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/elementwise/Repeats.cpp"
#include <hwy/foreach_target.h>

#include "loops/lanes/Vector-inl.h"

SD_TARGET_BEGIN

using cpu::RepeatPattern;

SD_LANES void spreadWindow(const uint8_t* window, const uint8_t* places, Long bytes, uint8_t* target) {
#if SD_HAS_VECTORS
  const hn::ScalableTag<uint8_t> tag;
  const auto lanes = hn::LoadDup128(tag, window);
  for (Long at = 0; at < bytes; at += kRegisterLanes<uint8_t>) {
    hn::StoreU(hn::TableLookupBytes(lanes, hn::LoadU(tag, places + at)), tag, target + at);
  }
#else
  for (Long at = 0; at < bytes; ++at) target[at] = window[places[at]];
#endif
}

void repeatCells(const RepeatPattern& pattern, const std::byte* source, Long cells, std::byte* target) {
  const auto* from = reinterpret_cast<const uint8_t*>(source);
  auto* to = reinterpret_cast<uint8_t*>(target);
  const Long step = pattern.cells * pattern.cellBytes;
  const Long written = step * pattern.times;
  Long left = cells * pattern.cellBytes;
  for (; left >= RepeatPattern::kWindowBytes; left -= step, from += step, to += written) {
    spreadWindow(from, pattern.places.data(), written, to);
  }
  // The last windows would reach past the source.
  for (; left > 0; left -= step, from += step, to += written) {
    std::array<uint8_t, RepeatPattern::kWindowBytes> window{};
    std::memcpy(window.data(), from, left);
    spreadWindow(window.data(), pattern.places.data(), std::min(left, step) * pattern.times, to);
  }
}

cpu::Repeater findRepeater() { return &repeatCells; }

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(findRepeater);

cpu::Repeater cpu::repeater() { return HWY_DYNAMIC_DISPATCH(findRepeater)(); }

bool cpu::RepeatPattern::make(Long givenCellBytes, Long givenTimes) {
  cellBytes = givenCellBytes;
  times = givenTimes;
  cells = std::min(kWindowBytes / cellBytes, kMaxBytes / (cellBytes * times));
  if (cells == 0) return false;
  places = {};
  const Long run = cellBytes * times;
  for (Long at = 0, byte = 0; at < run; ++at, byte = byte + 1 == cellBytes ? 0 : byte + 1) {
    places[at] = static_cast<uint8_t>(byte);
  }
  for (Long cell = 1; cell < cells; ++cell) {
    const auto shift = static_cast<uint8_t>(cell * cellBytes);
    std::transform(places.begin(), places.begin() + run, places.begin() + cell * run,
                   [shift](uint8_t place) { return static_cast<uint8_t>(place + shift); });
  }
  return true;
}

}  // namespace sd
#endif
