#include "loops/cpu/elementwise/Sums.h"

#include <algorithm>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/elementwise/Sums.cpp"
#include <hwy/foreach_target.h>

#include "loops/lanes/Vector-inl.h"

SD_TARGET_BEGIN

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using SumOf = std::conditional_t<std::is_floating_point_v<T>, double, uint64_t>;

template <class T>
void accumulate(const void* terms, Long count, void* sums) {
  for (Long i = 0; i < count; ++i) static_cast<SumOf<T>*>(sums)[i] += static_cast<const T*>(terms)[i];
}

template <class Tag, class T>
SD_LANES hn::Vec<Tag> loadTerms(Tag tag, const T* terms) {
  if constexpr (std::is_same_v<T, float>) {
    return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<float, Tag>(), terms));
  } else {
    return hn::LoadU(tag, terms);
  }
}

template <size_t Length, class Tag, class T>
SD_LANES hn::Vec<Tag> sumTree(Tag tag, const T* terms) {
  if constexpr (Length == hn::MaxLanes(Tag())) {
    return loadTerms(tag, terms);
  } else {
    return sumTree<Length / 2>(tag, terms) + sumTree<Length / 2>(tag, terms + Length / 2);
  }
}

template <class T>
SD_LANES SumOf<T> sumRun(const T* terms, Long length) {
  const hn::CappedTag<SumOf<T>, 4> tag;
  constexpr auto kLanes = static_cast<Long>(hn::MaxLanes(tag));
  auto even = hn::Zero(tag);
  auto odd = hn::Zero(tag);
  Long i = 0;
  // With fewer lanes the trees are deeper, so that the running sums take no more terms.
  for (; i + 32 <= length; i += 32) {
    even += sumTree<16>(tag, terms + i);
    odd += sumTree<16>(tag, terms + i + 16);
  }
  for (; i + kLanes <= length; i += kLanes) even += loadTerms(tag, terms + i);
  SumOf<T> sum = hn::GetLane(hn::SumOfLanes(tag, even + odd));
  for (; i < length; ++i) sum += terms[i];
  return sum;
}

/// With the length known, the compiler vectorises across runs.
template <Long Length, class T>
void sumShortRuns(const T* __restrict terms, Long count, SumOf<T>* __restrict sums) {
  for (Long run = 0; run < count; ++run) {
    SumOf<T> sum = terms[run * Length];
    for (Long i = 1; i < Length; ++i) sum += terms[run * Length + i];
    sums[run] = sum;
  }
}

#if SD_HAS_VECTORS
/// Lane i is the sum of the lanes of `lanesOf(first + i)`.
template <class Tag, class Lanes>
SD_LANES hn::Vec<Tag> sumEach(Tag tag, const Lanes& lanesOf, Long first) {
  const auto a = lanesOf(first);
  const auto b = lanesOf(first + 1);
  const auto low = hn::InterleaveLower(tag, a, b) + hn::InterleaveUpper(tag, a, b);
  if constexpr (hn::MaxLanes(Tag()) == 2) {
    return low;
  } else {
    const auto c = lanesOf(first + 2);
    const auto d = lanesOf(first + 3);
    const auto high = hn::InterleaveLower(tag, c, d) + hn::InterleaveUpper(tag, c, d);
    return hn::ConcatLowerLower(tag, high, low) + hn::ConcatUpperUpper(tag, high, low);
  }
}

/// Runs of a few vectors, several at a time, so that they share the additions across lanes. A run's last vector
/// overlaps the one before it, and the last run stands in for those past the end.
template <class T>
void sumMediumRuns(const T* terms, Long count, Long length, SumOf<T>* sums) {
  const hn::CappedTag<SumOf<T>, 4> tag;
  constexpr auto kLanes = static_cast<Long>(hn::MaxLanes(tag));
  const Long last = length - kLanes;
  const auto counted = hn::FirstN(tag, -length & (kLanes - 1));
  const auto lanesOf = [&](Long run) HWY_ATTR {
    const T* at = terms + std::min(run, count - 1) * length;
    auto lanes = hn::IfThenZeroElse(counted, loadTerms(tag, at + last));
    for (Long i = 0; i < last; i += kLanes) lanes += loadTerms(tag, at + i);
    return lanes;
  };
  for (Long run = 0; run < count; run += kLanes) hn::StoreU(sumEach(tag, lanesOf, run), tag, sums + run);
}
#endif

template <class T>
void sumRuns(const void* givenTerms, Long count, Long length, void* givenSums) {
  const auto* terms = static_cast<const T*>(givenTerms);
  auto* sums = static_cast<SumOf<T>*>(givenSums);
  if (length == 2) return sumShortRuns<2>(terms, count, sums);
  if (length == 3) return sumShortRuns<3>(terms, count, sums);
#if SD_HAS_VECTORS
  if (length >= 4 && length <= 64) return sumMediumRuns(terms, count, length, sums);
#endif
  for (Long run = 0; run < count; ++run) sums[run] = sumRun(terms + run * length, length);
}

/// Adds the second half of the rows to the first. However narrow the rows, that is one long vector addition.
template <class T>
SD_LANES void foldRows(const T* terms, Long rows, Long width, SumOf<T>* sums) {
  const Long half = rows / 2 * width;
  for (Long i = 0; i < half; ++i) sums[i] = SumOf<T>{terms[i]} + terms[half + i];
  if (rows % 2 == 0) return;
  for (Long i = 0; i < width; ++i) sums[i] = rows == 1 ? terms[i] : sums[i] + terms[2 * half + i];
}

template <class T>
void sumRows(const void* terms, Long count, Long rows, Long width, void* givenSums) {
  for (Long block = 0; block < count; ++block) {
    auto* sums = static_cast<SumOf<T>*>(givenSums) + block * width;
    foldRows(static_cast<const T*>(terms) + block * rows * width, rows, width, sums);
    for (Long left = rows / 2; left > 1; left /= 2) foldRows<SumOf<T>>(sums, left, width, sums);
  }
}

template <class T>
constexpr cpu::Summers kSummers{&accumulate<T>, &sumRuns<T>, &sumRows<T>};

const cpu::Summers* findSummers(DataType termType) {
  if (termType == DataType::FLOAT32) return &kSummers<float>;
  return termType == DataType::DOUBLE ? &kSummers<double> : &kSummers<uint64_t>;
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(findSummers);

const cpu::Summers& cpu::summersFor(DataType termType) { return *HWY_DYNAMIC_DISPATCH(findSummers)(termType); }

}  // namespace sd
#endif
