// Sorts rows of signed integers.
#if defined(SD_SORT_KEYS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SD_SORT_KEYS_INL_H
#undef SD_SORT_KEYS_INL_H
#else
#define SD_SORT_KEYS_INL_H
#endif

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>

#include "loops/cpu/elementwise/Planes.h"
#include "loops/cpu/order/SortPlan.h"
#include "loops/lanes/Target.h"

SD_TARGET_BEGIN

namespace hn = hwy::HWY_NAMESPACE;

template <class Key>
void sortKeys(Key* keys, Long length) {
  // vqsort seeds itself by a system call, which takes as long as sorting this many.
  constexpr Long kFewest = 48;
  if (length < kFewest) return std::sort(keys, keys + length);
  hwy::Sorter()(keys, static_cast<size_t>(length), hwy::SortAscending());
}

/// Batcher's merge exchange on `length` vectors, which sorts each of their lanes with no branch on a key.
template <class Key>
void sortLanes(Key* vectors, Long length) {
  const hn::ScalableTag<Key> tag;
  constexpr auto kLanes = static_cast<Long>(hn::MaxLanes(tag));
  const Long half = static_cast<Long>(std::bit_ceil(static_cast<uint64_t>(length))) / 2 * kLanes;
  for (Long bit = half; bit >= kLanes; bit /= 2) {
    for (Long span = half, first = 0, gap = bit; gap > 0; gap = span - bit, span /= 2, first = bit) {
      Key* const lows = vectors + first;
      Key* const highs = lows + gap;
      // The places i are those in which `bit` is clear.
      for (Long i = 0; i < length * kLanes - first - gap; i = ((i | bit) + kLanes) & ~bit) {
        const auto low = hn::Load(tag, lows + i);
        const auto high = hn::Load(tag, highs + i);
        const auto least = hn::Min(low, high);
        hn::Store(least, tag, lows + i);
        hn::Store(hn::Xor(least, hn::Xor(low, high)), tag, highs + i);
      }
    }
  }
}

/// Short rows are transposed into `room`, so that each has a lane.
template <class Key>
void sortRows(Key* keys, Long rowCount, Long length, std::byte* room) {
  constexpr auto kLanes = static_cast<Long>(hn::MaxLanes(hn::ScalableTag<Key>()));
  constexpr Long kSize = sizeof(Key);
  const cpu::PlaneCopier copy = cpu::planeCopierFor(kSize);
  for (Long row = 0; row < rowCount; row += kLanes) {
    const Long count = std::min(kLanes, rowCount - row);
    Key* const first = keys + row * length;
    if (length > std::min(cpu::kLongestInLanes, cpu::kLongestInOneLane * count * count)) {
      for (Long i = 0; i < count; ++i) sortKeys(first + i * length, length);
      continue;
    }
    auto* const bytes = reinterpret_cast<std::byte*>(first);
    copy(bytes, room, {count, length * kSize, kSize}, {length, kSize, kLanes * kSize});
    sortLanes(reinterpret_cast<Key*>(room), length);
    copy(room, bytes, {length, kLanes * kSize, kSize}, {count, kSize, length * kSize});
  }
}

SD_TARGET_END

#endif
