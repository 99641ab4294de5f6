#include "loops/cpu/elementwise/Planes.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "libnd4j/Memory.h"
#include "libnd4j/Types.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/elementwise/Planes.cpp"
#include <hwy/foreach_target.h>

#include "loops/lanes/Vector-inl.h"

SD_TARGET_BEGIN

using cpu::CopyAxis;

template <class T>
void copyElements(const std::byte* source, std::byte* target, CopyAxis inner, CopyAxis outer) {
  if (inner.extent < 8 && inner.extent < outer.extent) std::swap(inner, outer);
  for (Long row = 0; row < outer.extent; ++row) {
    const std::byte* from = source + row * outer.sourceStride;
    std::byte* to = target + row * outer.targetStride;
#pragma GCC unroll 4
    for (Long i = 0; i < inner.extent; ++i) {
      std::memcpy(to + i * inner.targetStride, from + i * inner.sourceStride, sizeof(T));
    }
  }
}

#if SD_HAS_VECTORS
template <class Tag>
SD_LANES hn::Vec<Tag> loadBytes(Tag tag, const std::byte* source) {
  return hn::BitCast(tag, hn::LoadU(hn::Repartition<uint8_t, Tag>(), reinterpret_cast<const uint8_t*>(source)));
}

template <class V>
SD_LANES void storeBytes(V lanes, std::byte* target) {
  const hn::Repartition<uint8_t, hn::DFromV<V>> bytes;
  hn::StoreU(hn::BitCast(bytes, lanes), bytes, reinterpret_cast<uint8_t*>(target));
}

/// Rows that are short and far apart defeat the hardware's prefetcher, so a row's copy asks for a later row.
constexpr Long kRowsAhead = 8;

SD_LANES void prefetchRow(const std::byte* source, const std::byte* target, Long rowBytes, Long row, CopyAxis outer) {
  const bool sourceIsFar = std::abs(outer.sourceStride) > std::abs(outer.targetStride);
  const Long stride = sourceIsFar ? outer.sourceStride : outer.targetStride;
  if (row >= outer.extent || std::abs(stride) < 1024) return;
  for (Long at = 0; at < rowBytes; at += kCacheLine)
    __builtin_prefetch((sourceIsFar ? source : target) + row * stride + at);
}

/// Rows of at least 32 bytes. The last vector of a row overlaps the one before it.
void copyRows(const std::byte* source, std::byte* target, Long rowBytes, CopyAxis outer) {
  const hn::CappedTag<uint8_t, 32> tag;
  constexpr auto kStep = static_cast<Long>(hn::MaxLanes(tag));
  const Long last = rowBytes - kStep;
  for (Long row = 0; row < outer.extent; ++row) {
    const std::byte* from = source + row * outer.sourceStride;
    std::byte* to = target + row * outer.targetStride;
    prefetchRow(source, target, rowBytes, row + kRowsAhead, outer);
    for (Long at = 0; at < last; at += kStep) storeBytes(loadBytes(tag, from + at), to + at);
    storeBytes(loadBytes(tag, from + last), to + last);
  }
}

/// Rows of `Bytes` to twice as many, such as a window's taps.
template <size_t Bytes>
void copyShortRows(const std::byte* source, std::byte* target, Long rowBytes, CopyAxis outer) {
  const Long last = rowBytes - Long{Bytes};
#pragma GCC unroll 2
  for (; outer.extent > 0; --outer.extent, source += outer.sourceStride, target += outer.targetStride) {
    std::memcpy(target, source, Bytes);
    std::memcpy(target + last, source + last, Bytes);
  }
}

/// Rows of at least one register, which one side holds backwards. `source` and `target` are their lowest addresses.
template <class T>
void mirrorRows(const std::byte* source, std::byte* target, Long rowBytes, CopyAxis outer) {
  const hn::ScalableTag<T> tag;
  constexpr Long kStep = kRegisterLanes<uint8_t>;
  const Long last = rowBytes - kStep;
  for (; outer.extent > 0; --outer.extent, source += outer.sourceStride, target += outer.targetStride) {
    for (Long next = 0; next < rowBytes; next += kStep) {
      const Long at = std::min(next, last);
      storeBytes(hn::Reverse(tag, loadBytes(tag, source + last - at)), target + at);
    }
  }
}

/// Fills each row of a dense target with one value. A row's last vector spills into the next row, which mends it.
template <class T>
void fillRows(const std::byte* source, std::byte* target, CopyAxis inner, CopyAxis outer) {
  constexpr Long kStep = kRegisterLanes<uint8_t>;
  const Long rowBytes = inner.extent * Long{sizeof(T)};
  const Long written = roundUp(rowBytes, kStep);
  for (; outer.extent > 0; --outer.extent, source += outer.sourceStride, target += rowBytes) {
    T value;
    std::memcpy(&value, source, sizeof value);
    const auto lanes = hn::Set(hn::ScalableTag<T>(), value);
    Long at = 0;
    if (written <= outer.extent * rowBytes) {
      for (; at < rowBytes; at += kStep) storeBytes(lanes, target + at);
    } else {
      for (; at + kStep <= rowBytes; at += kStep) storeBytes(lanes, target + at);
      for (; at < rowBytes; at += Long{sizeof(T)}) std::memcpy(target + at, &value, sizeof value);
    }
  }
}

/// One 16-byte row for each block of a vector, `stride` apart.
template <class Tag>
SD_LANES hn::Vec<Tag> loadBlocks(Tag tag, const std::byte* source, Long stride) {
  if constexpr (sizeof(hn::Vec<Tag>) == 16) {
    return loadBytes(tag, source);
  } else {
    return hn::Combine(tag, loadBytes(hn::Half<Tag>(), source + stride), loadBytes(hn::Half<Tag>(), source));
  }
}

/// Transposes one square of 16-byte rows in each block of the vectors, by repeated perfect shuffles.
template <class T, class Tag>
SD_LANES void transposePatch(const std::byte* source, Long sourceStride, std::byte* target, Long targetStride) {
  constexpr int kSide = 16 / sizeof(T);
  const Tag tag;
  hn::Vec<Tag> rows[2][kSide];  // NOLINT(modernize-avoid-c-arrays): as in VectorMask
  int from = 0;
  for (int i = 0; i < kSide; ++i) rows[from][i] = loadBlocks(tag, source + i * sourceStride, kSide * sourceStride);
#pragma GCC unroll 4
  for (int width = 1; width < kSide; width *= 2, from = 1 - from) {
    for (int i = 0; i < kSide / 2; ++i) {
      rows[1 - from][2 * i] = hn::InterleaveLower(tag, rows[from][i], rows[from][i + kSide / 2]);
      rows[1 - from][2 * i + 1] = hn::InterleaveUpper(tag, rows[from][i], rows[from][i + kSide / 2]);
    }
  }
  for (int i = 0; i < kSide; ++i) storeBytes(rows[from][i], target + i * targetStride);
}

/// Transposes between two or three dense rows and the dense run in which they alternate. Returns the columns done.
template <class T, int Rows, bool ToRun>
Long interleave(const std::byte* source, std::byte* target, Long rowStride, Long columns) {
  const hn::ScalableTag<T> tag;
  Long done = 0;
  for (; done + kRegisterLanes<T> <= columns; done += kRegisterLanes<T>) {
    const Long at = done * Long{sizeof(T)};
    hn::Vec<decltype(tag)> rows[3];  // NOLINT(modernize-avoid-c-arrays): as in VectorMask
    if constexpr (ToRun) {
      auto* run = reinterpret_cast<T*>(target + at * Rows);
      for (int i = 0; i < Rows; ++i) rows[i] = loadBytes(tag, source + i * rowStride + at);
      if constexpr (Rows == 2) hn::StoreInterleaved2(rows[0], rows[1], tag, run);
      if constexpr (Rows == 3) hn::StoreInterleaved3(rows[0], rows[1], rows[2], tag, run);
    } else {
      const auto* run = reinterpret_cast<const T*>(source + at * Rows);
      if constexpr (Rows == 2) hn::LoadInterleaved2(tag, run, rows[0], rows[1]);
      if constexpr (Rows == 3) hn::LoadInterleaved3(tag, run, rows[0], rows[1], rows[2]);
      for (int i = 0; i < Rows; ++i) storeBytes(rows[i], target + i * rowStride + at);
    }
  }
  return done;
}

template <class T, bool ToRun>
bool interleaveFewRows(const std::byte* source, std::byte* target, CopyAxis rows, CopyAxis columns) {
  const Long columnStride = ToRun ? columns.targetStride : columns.sourceStride;
  if (rows.extent < 2 || rows.extent > 3 || columnStride != rows.extent * Long{sizeof(T)}) return false;
  const auto kernel = rows.extent == 2 ? &interleave<T, 2, ToRun> : &interleave<T, 3, ToRun>;
  const Long done = kernel(source, target, ToRun ? rows.sourceStride : rows.targetStride, columns.extent);
  columns.extent -= done;
  if (columns.extent > 0) {
    copyElements<T>(source + done * columns.sourceStride, target + done * columns.targetStride, rows, columns);
  }
  return true;
}

/// The side that lies in the caller's memory has the longer strides, and is walked row by row.
template <class T, size_t TargetBytes>
void transposePatches(const std::byte* source, std::byte* target, CopyAxis along, CopyAxis across) {
  using Tag = hn::CappedTag<T, TargetBytes / sizeof(T)>;
  constexpr Long kAlong = 16 / sizeof(T);
  constexpr Long kAcross = hn::MaxLanes(Tag());
  const bool sourceIsFar = std::abs(across.sourceStride) > std::abs(along.targetStride);
  const CopyAxis inner = sourceIsFar ? along : across;
  const CopyAxis outer = sourceIsFar ? across : along;
  const Long innerStep = sourceIsFar ? kAlong : kAcross;
  const Long outerStep = sourceIsFar ? kAcross : kAlong;
  // The last patch along each axis overlaps the one before it.
  for (Long next = 0; next < outer.extent; next += outerStep) {
    const Long row = std::min(next, outer.extent - outerStep);
    for (Long i = 0; i < outerStep; ++i) {
      prefetchRow(source, target, inner.extent * Long{sizeof(T)}, row + i + 2 * kRowsAhead, outer);
    }
    for (Long i = 0; i < inner.extent; i += innerStep) {
      const Long column = std::min(i, inner.extent - innerStep);
      transposePatch<T, Tag>(source + row * outer.sourceStride + column * inner.sourceStride, across.sourceStride,
                             target + row * outer.targetStride + column * inner.targetStride, along.targetStride);
    }
  }
}

/// The source is dense along `along`, and the target along `across`.
template <class T>
void transpose(const std::byte* source, std::byte* target, CopyAxis along, CopyAxis across) {
  if (interleaveFewRows<T, true>(source, target, across, along)) return;
  if (interleaveFewRows<T, false>(source, target, along, across)) return;
  constexpr Long kSide = 16 / sizeof(T);
  if (std::min(along.extent, across.extent) < kSide) return copyElements<T>(source, target, across, along);
  if (across.extent < 2 * kSide) return transposePatches<T, 16>(source, target, along, across);
  transposePatches<T, 32>(source, target, along, across);
}
#endif

template <class T>
void copyPlane(const std::byte* source, std::byte* target, CopyAxis inner, CopyAxis outer) {
#if SD_HAS_VECTORS
  constexpr Long kSize = sizeof(T);
  const Long rowBytes = inner.extent * kSize;
  if constexpr (kSize > 1) {
    const bool mirrored = std::abs(inner.sourceStride) == kSize && inner.targetStride == -inner.sourceStride;
    if (mirrored && rowBytes >= kRegisterLanes<uint8_t>) {
      const auto lowest = [&](Long stride) { return stride < 0 ? kSize - rowBytes : 0; };
      return mirrorRows<T>(source + lowest(inner.sourceStride), target + lowest(inner.targetStride), rowBytes, outer);
    }
  }
  if (inner.targetStride == kSize) {
    if (inner.sourceStride == kSize && rowBytes >= 32) return copyRows(source, target, rowBytes, outer);
    if (inner.sourceStride == kSize && rowBytes >= 16) return copyShortRows<16>(source, target, rowBytes, outer);
    if (inner.sourceStride == kSize && rowBytes >= 8) return copyShortRows<8>(source, target, rowBytes, outer);
    if (inner.sourceStride == 0 && (outer.targetStride == rowBytes || outer.extent == 1)) {
      return fillRows<T>(source, target, inner, outer);
    }
    if (outer.sourceStride == kSize) return transpose<T>(source, target, outer, inner);
  }
  if (inner.sourceStride == kSize && outer.targetStride == kSize) return transpose<T>(source, target, inner, outer);
#endif
  copyElements<T>(source, target, inner, outer);
}

cpu::PlaneCopier findPlaneCopier(int elementSize) {
  return visitSize(elementSize, []<class T>(std::type_identity<T>) -> cpu::PlaneCopier { return &copyPlane<T>; });
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(findPlaneCopier);

cpu::PlaneCopier cpu::planeCopierFor(int elementSize) { return HWY_DYNAMIC_DISPATCH(findPlaneCopier)(elementSize); }

}  // namespace sd
#endif
