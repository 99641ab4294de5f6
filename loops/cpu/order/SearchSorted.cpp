// The kernel that searches sorted rows, on the CPU.

#include "loops/kernels/SearchSorted.h"

#include <bit>

#include "loops/cpu/threads/Team.h"
#include "loops/kernels/OrderKeys.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/order/SearchSorted.cpp"
#include <hwy/foreach_target.h>
#include <cmath>

#include "loops/lanes/Target.h"

SD_TARGET_BEGIN

/// Several values are placed together. In a short row each is a lane, and meets every element. In a long one, their
/// binary searches have no branch on an element, so that their loads overlap.
template <bool Right, int Count, class T>
void searchTogether(const T* row, Long length, const T* values, int64_t* counts) {
  constexpr Long kLongestToScan = 32;
  if (length <= kLongestToScan) {
    std::array<hwy::MakeSigned<T>, Count> own{};
    for (const T element : std::span(row, length)) {
#pragma omp simd
      for (int i = 0; i < Count; ++i) own[i] += comesBefore<Right>(element, values[i]) ? 1 : 0;
    }
    std::ranges::copy(own, counts);
    return;
  }
  std::array<const T*, Count> firsts;
  firsts.fill(row);
  for (Long rest = length, half = rest / 2; half > 0; rest -= half, half = rest / 2) {
#pragma GCC unroll 16
    for (int i = 0; i < Count; ++i) {
      const bool isBeyond = Right ? firsts[i][half] <= values[i] : firsts[i][half] < values[i];
      firsts[i] = __builtin_expect_with_probability(isBeyond, true, 0.5) != 0 ? firsts[i] + half : firsts[i];
    }
  }
  for (int i = 0; i < Count; ++i) {
    counts[i] = firsts[i] - row + Long{comesBefore<Right>(*firsts[i], values[i])};
    // The plain comparisons above misplace only a NaN.
    if (std::isnan(values[i])) [[unlikely]]
      counts[i] = std::partition_point(row, row + length,
                                       [&](T element) SD_LAMBDA { return comesBefore<Right>(element, values[i]); }) -
                  row;
  }
}

template <bool Right, class T>
void searchRows(const SearchSorted& kernel, const Bindings& bindings, Long first, Long end) {
  constexpr int kTogether = 16;
  const T* values = bindings.at<T>(1);
  auto* counts = bindings.at<int64_t>(2);
  for (Long number = first / kernel.valueCount; first < end; ++number) {
    const T* row = bindings.at<T>(0) + number * kernel.rowLength;
    const Long rowEnd = std::min(end, (number + 1) * kernel.valueCount);
    for (; first + kTogether <= rowEnd; first += kTogether)
      searchTogether<Right, kTogether>(row, kernel.rowLength, values + first, counts + first);
    for (; first < rowEnd; ++first) searchTogether<Right, 1>(row, kernel.rowLength, values + first, counts + first);
  }
}

/// The values from `first` up to `end`, numbered through all rows.
void searchValues(const SearchSorted& kernel, const Bindings& bindings, Long first, Long end) {
  visitOrderingType(kernel.type, [&]<class T>(std::type_identity<T>) SD_LAMBDA {
    (kernel.right ? searchRows<true, T> : searchRows<false, T>)(kernel, bindings, first, end);
  });
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(searchValues);

namespace {

class PreparedSearch final : public PreparedKernel {
 public:
  PreparedSearch(const SearchSorted& kernel, const Operands& /*operands*/) : kernel_(kernel) {}

  void launch(const Bindings& bindings) const override {
    constexpr Long kTaskValues = 1024;
    const Long total = kernel_.rowCount * kernel_.valueCount;
    const auto steps = static_cast<Long>(std::bit_width(static_cast<uint64_t>(kernel_.rowLength)));
    cpu::shareTasks(divideUp(total, kTaskValues), total, 8 * steps, [&](Long task) {
      HWY_DYNAMIC_DISPATCH(searchValues)
      (kernel_, bindings, task * kTaskValues, std::min(total, (task + 1) * kTaskValues));
    });
  }

 private:
  SearchSorted kernel_;
};

const Registration<SearchSorted, PreparedSearch> kSearchSorted;

}  // namespace
}  // namespace sd
#endif
