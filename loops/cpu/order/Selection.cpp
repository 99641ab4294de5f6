// After Floyd and Rivest: a sample brackets the wanted rank, one vector pass keeps the values inside the bracket, and
// the few that remain are treated likewise.
#include "loops/cpu/order/Selection.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/order/Selection.cpp"
#include <hwy/foreach_target.h>

#include "loops/lanes/Target.h"

SD_TARGET_BEGIN

namespace hn = hwy::HWY_NAMESPACE;

constexpr Long kFew = 32;
constexpr Long kLargestSample = 2048;
/// Only input built against the sampling needs more rounds than this.
constexpr int kMaxRounds = 48;

template <class T>
constexpr auto kWidth = static_cast<Long>(hn::MaxLanes(hn::ScalableTag<T>()));

/// Among a few values, the answer is the largest one that has at most `rank` smaller ones. This takes no branches.
template <class T>
T selectAmongFew(const T* values, Long length, Long rank) {
  const hn::ScalableTag<T> tag;
  const hn::RebindToSigned<decltype(tag)> counts;
  std::array<T, kFew> padded;
  padded.fill(values[0]);
  std::copy_n(values, length, padded.begin());
  const auto lowest = hn::Set(
      tag, std::is_floating_point_v<T> ? -std::numeric_limits<T>::infinity() : std::numeric_limits<T>::lowest());
  auto best = lowest;
  for (Long at = 0; at < length; at += kWidth<T>) {
    const auto candidates = hn::LoadU(tag, padded.data() + at);
    auto spare = hn::Set(counts, static_cast<hwy::MakeSigned<T>>(rank));
    for (Long i = 0; i < length; ++i) {
      spare += hn::VecFromMask(counts, hn::RebindMask(counts, hn::Set(tag, values[i]) < candidates));
    }
    best = hn::Max(best, hn::IfThenElse(hn::RebindMask(tag, spare < hn::Zero(counts)), lowest, candidates));
  }
  return hn::GetLane(hn::MaxOfLanes(tag, best));
}

enum class Zone { Below, Inside, Above };

struct Kept {
  Long count;
  Long below;
};

/// Copies the values in one zone of the bracket [low, high].
template <Zone Wanted, class T>
Kept keep(const T* values, Long length, T low, T high, T* kept) {
  const hn::ScalableTag<T> tag;
  Kept result{0, 0};
  Long at = 0;
  // Few values are kept, so a bit mask and a walk over its ones beat compressing every vector.
  while (at + kWidth<T> <= length) {
    const Long span = std::min(Long{64}, (length - at) / kWidth<T> * kWidth<T>);
    uint64_t ones = 0;
    for (Long i = 0; i < span; i += kWidth<T>) {
      const auto lanes = hn::LoadU(tag, values + at + i);
      const auto below = lanes < hn::Set(tag, low);
      const auto above = hn::Set(tag, high) < lanes;
      const auto wanted = Wanted == Zone::Below ? below : Wanted == Zone::Above ? above : hn::Not(hn::Or(below, above));
      uint64_t bits = 0;
      hn::StoreMaskBits(tag, wanted, reinterpret_cast<uint8_t*>(&bits));
      ones |= bits << i;
      result.below += static_cast<Long>(hn::CountTrue(tag, below));
    }
    for (; ones != 0; ones &= ones - 1) kept[result.count++] = values[at + std::countr_zero(ones)];
    at += span;
  }
  for (; at < length; ++at) {
    const Zone zone = values[at] < low ? Zone::Below : high < values[at] ? Zone::Above : Zone::Inside;
    kept[result.count] = values[at];
    result.below += static_cast<Long>(zone == Zone::Below);
    result.count += static_cast<Long>(zone == Wanted);
  }
  return result;
}

template <class T>
T selectRank(const T* values, Long length, Long rank, T* work);

/// Two of the values that probably enclose the wanted one; a single value twice if `tight`.
template <class T>
std::pair<T, T> bracket(const T* values, Long length, Long rank, bool tight, T* work) {
  const Long size = std::clamp(length / 32, Long{16}, kLargestSample);
  T* sample = work;
  for (Long i = 0; i < size; ++i) sample[i] = values[cpu::samplePlace(i, length)];
  // The rank within the sample has a standard deviation of at most sqrt(size) / 2.
  const auto centre =
      static_cast<Long>((static_cast<double>(rank) + 0.5) / static_cast<double>(length) * static_cast<double>(size));
  const Long margin = tight ? 0 : static_cast<Long>(std::sqrt(static_cast<double>(size)) * (size > kFew ? 1.25 : 0.5));
  return {selectRank(sample, size, std::clamp(centre - margin, Long{0}, size - 1), sample + size),
          selectRank(sample, size, std::clamp(centre + margin, Long{0}, size - 1), sample + size)};
}

template <class T>
T selectRank(const T* values, Long length, Long rank, T* work) {
  T* kept = work;
  T* other = work + length + cpu::kSelectionSlack;
  bool stalled = false;
  for (int round = 0; length > kFew; ++round) {
    if (round == kMaxRounds) {
      std::nth_element(other, other + rank, other + length);
      return other[rank];
    }
    const auto [low, high] = bracket(values, length, rank, stalled, kept);
    const Kept inside = keep<Zone::Inside>(values, length, low, high, kept);
    Long count = inside.count;
    if (rank < inside.below) {
      count = keep<Zone::Below>(values, length, low, high, kept).count;
    } else if (rank >= inside.below + inside.count) {
      count = keep<Zone::Above>(values, length, low, high, kept).count;
      rank -= inside.below + inside.count;
    } else if (low == high) {
      return low;
    } else {
      rank -= inside.below;
    }
    stalled = count == length;
    length = count;
    values = kept;
    std::swap(kept, other);
  }
  return selectAmongFew(values, length, rank);
}

template <class T>
void selectOrNan(const void* givenValues, Long length, Long rank, void* work, void* selected) {
  const auto* values = static_cast<const T*>(givenValues);
  if constexpr (std::is_floating_point_v<T>) {
    hwy::MakeUnsigned<T> nans = 0;
    for (Long i = 0; i < length; ++i) nans |= std::isnan(values[i]) ? 1 : 0;
    *static_cast<T*>(selected) = std::numeric_limits<T>::quiet_NaN();
    if (nans != 0) return;
  }
  *static_cast<T*>(selected) = selectRank(values, length, rank, static_cast<T*>(work));
}

cpu::Selector findSelector(DataType type) {
  if (type == DataType::INT32) return &selectOrNan<int32_t>;
  if (type == DataType::UINT32) return &selectOrNan<uint32_t>;
  if (type == DataType::INT64) return &selectOrNan<int64_t>;
  if (type == DataType::UINT64) return &selectOrNan<uint64_t>;
  return type == DataType::FLOAT32 ? &selectOrNan<float> : &selectOrNan<double>;
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(findSelector);

cpu::Selector cpu::selectorFor(DataType type) { return HWY_DYNAMIC_DISPATCH(findSelector)(type); }

}  // namespace sd
#endif
