#include "loops/cpu/sequences/ScoreKernels.h"

#include <numbers>
#include "loops/kernels/Attention.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/sequences/ScoreKernels.cpp"
#include <hwy/foreach_target.h>

#include "loops/cpu/products/Tile-inl.h"
#include "loops/math/LogExp-inl.h"

SD_TARGET_BEGIN

template <class T>
inline constexpr T kHidden = -std::numeric_limits<T>::infinity();

/// `Entry` is uint8_t for a mask of bools.
template <class Entry>
SD_LANES Long visibleIn(const Entry* mask, Long stride, Long known, Long count) {
  constexpr Entry kClosed = std::is_integral_v<Entry> ? 0 : kHidden<Entry>;
  constexpr Long kRun = 32;
  if (stride == 0) return count > known && *mask != kClosed ? count : known;
  for (; stride == 1 && count - kRun >= known; count -= kRun) {
    std::conditional_t<std::is_integral_v<Entry>, uint8_t, int> isOpen = 0;
    for (Long key = 0; key < kRun; ++key) isOpen |= mask[count - kRun + key] != kClosed ? 1 : 0;
    if (isOpen != 0) break;
  }
  while (count > known && mask[(count - 1) * stride] == kClosed) --count;
  return std::max(count, known);
}

template <class T>
Long visibleKeys(const cpu::MaskRow& mask, Long known, Long count) {
  return mask.isBool ? visibleIn(reinterpret_cast<const uint8_t*>(mask.first), mask.stride, known, count)
                     : visibleIn(reinterpret_cast<const T*>(mask.first), mask.stride, known, count);
}

template <class T>
void applyMask(const cpu::MaskRow& mask, Long firstKey, Long count, T masked, T* __restrict scores) {
  const auto* bools = reinterpret_cast<const uint8_t*>(mask.first);
  const T* terms = reinterpret_cast<const T*>(mask.first);
  const auto apply = [&](Long stride) SD_LAMBDA {
    if (mask.isBool) {  // NOLINT(bugprone-branch-clone): it does not look into OpenMP's loops.
#pragma omp simd
      for (Long key = 0; key < count; ++key) scores[key] = bools[(firstKey + key) * stride] != 0 ? scores[key] : masked;
    } else {
#pragma omp simd
      for (Long key = 0; key < count; ++key) {
        const T term = terms[(firstKey + key) * stride];
        scores[key] = term < static_cast<T>(Attention::kSwamping) ? term : scores[key] + term;
      }
    }
  };
  if (mask.stride == 0 && (mask.isBool ? *bools != 0 : *terms == 0)) return;
  mask.stride == 1 ? apply(1) : apply(mask.stride);
}

/// e^x for an x of at most 0, and 0 in place of what is not normal.
template <class V>
SD_LANES V normalWeightOf(V x) {
  constexpr double kLowest = (2 - FormatOf<V>::kBias) * std::numbers::ln2;
  return zeroWhere(x < kLowest, powerOfE(x).direct());
}

/// Each pass goes over all rows, so that the ends of short ones overlap.
template <class T>
void weigh(cpu::Matrix<T> scores, Long rows, Long count, cpu::RunningSoftmax<T>* states, T* shrinkage) {
  using V = LanesOf<T>;
  const Long padded = roundUp(count, V::kLanes);
  for (Long row = 0; row < rows; ++row) {
    T* own = scores.at(row);
    std::fill(own + count, own + padded, kHidden<T>);
    V largest = states[row].largest;
    for (Long key = 0; key < padded; key += V::kLanes) largest = max(V::load(own + key), largest);
    const T before =
        std::exchange(states[row].largest, foldLanes(largest, [](V a, V b) SD_LAMBDA { return max(a, b); }));
    shrinkage[row] = before == states[row].largest || before == kHidden<T> ? 1 : std::exp(before - states[row].largest);
  }
  for (Long row = 0; row < rows; ++row) {
    T* own = scores.at(row);
    const V shift = states[row].largest == kHidden<T> ? 0 : states[row].largest;
    V sum = 0;
    for (Long key = 0; key < padded; key += V::kLanes) {
      const V weight = normalWeightOf(V::load(own + key) - shift);
      weight.store(own + key);
      sum = sum + weight;
    }
    states[row].sum = states[row].sum * shrinkage[row] + sumOfLanes(sum);
  }
}

/// A factor of 0 clears NaN too.
template <class T>
void scaleRow(T* row, Long count, T factor) {
  using V = Register<T>;
  for (Long at = 0; at < count; at += V::kLanes) (factor == 0 ? V(0) : V::load(row + at) * factor).store(row + at);
}

/// Where a weight is 0, its gradient does not count, and may be infinite.
template <class T>
void goBack(const T* weights, T* gradients, Long count) {
  using V = Register<T>;
  const auto weighted = [&](Long key, V mean) SD_LAMBDA {
    const V weight = V::load(weights + key);
    return zeroWhere(weight == 0, weight * (V::load(gradients + key) - mean));
  };
  V sum = 0;
  for (Long key = 0; key < count; key += V::kLanes) sum = sum + weighted(key, 0);
  const V mean = sumOfLanes(sum);
  for (Long key = 0; key < count; key += V::kLanes) weighted(key, mean).store(gradients + key);
}

template <class T>
constexpr cpu::ScoreKernels<T> kScoreKernels{&visibleKeys<T>, &applyMask<T>, &weigh<T>, &scaleRow<T>, &goBack<T>};

const void* findScoreKernels(DataType type) {
  return type == DataType::FLOAT32 ? static_cast<const void*>(&kScoreKernels<float>) : &kScoreKernels<double>;
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(findScoreKernels);

template <class T>
const cpu::ScoreKernels<T>& cpu::scoreKernels() {
  return *static_cast<const ScoreKernels<T>*>(HWY_DYNAMIC_DISPATCH(findScoreKernels)(kDataTypeOf<T>));
}

template const cpu::ScoreKernels<float>& cpu::scoreKernels();
template const cpu::ScoreKernels<double>& cpu::scoreKernels();

}  // namespace sd
#endif
