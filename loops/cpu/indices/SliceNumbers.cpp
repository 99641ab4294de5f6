// The kernel that numbers slices, on the CPU.

#include "loops/kernels/SliceNumbers.h"

#include "loops/cpu/threads/Team.h"
#include "loops/kernels/Indexing.h"
#include "sd/NDArray.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/indices/SliceNumbers.cpp"
#include <hwy/foreach_target.h>

#include "loops/lanes/Target.h"

SD_TARGET_BEGIN

/// Appends one index of each tuple to its number, and says whether all were in range. A constant depth vectorises.
template <class Depth>
bool appendIndices(const int64_t* indices, Depth depth, Long count, Long extent, Long wrap, uint64_t* numbers) {
  const auto limit = static_cast<uint64_t>(extent);
  uint64_t misses = 0;
#pragma omp simd reduction(| : misses)
  for (Long i = 0; i < count; ++i) {
    const int64_t index = indices[i * depth];
    const auto fromStart = static_cast<uint64_t>(index < 0 ? index + wrap : index);
    misses |= fromStart < limit ? 0 : 1;
    numbers[i] = numbers[i] * limit + fromStart;
  }
  return misses == 0;
}

/// The numbers start as those of the tuples' batches.
bool numberTuples(const SliceNumbers& kernel, const int64_t* tuples, Long count, uint64_t* numbers) {
  bool allFit = true;
  for (int place = 0; place < kernel.depth; ++place) {
    const int axis = kernel.batchAxes + place;
    const auto append = [&](auto depth) SD_LAMBDA {
      return appendIndices(tuples + place, depth, count, kernel.extents[axis], kernel.wrapOf(axis), numbers);
    };
    allFit &= kernel.depth == 1   ? append(std::integral_constant<Long, 1>())
              : kernel.depth == 2 ? append(std::integral_constant<Long, 2>())
                                  : append(Long{kernel.depth});
  }
  return allFit;
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(numberTuples);

namespace {

class PreparedSliceNumbers final : public PreparedKernel {
 public:
  PreparedSliceNumbers(SliceNumbers kernel, const Operands& operands)
      : kernel_(std::move(kernel)), count_(operands.outputs[0].length()), inEachBatch_(count_) {
    for (int axis = 0; axis < kernel_.batchAxes; ++axis) inEachBatch_ /= kernel_.extents[axis];
  }

  void launch(const Bindings& bindings) const override {
    constexpr Long kTaskTuples = 1024;
    const int64_t* indices = bindings.at<int64_t>(0);
    auto* numbers = bindings.at<uint64_t>(1);
    std::atomic<bool> failed = false;
    cpu::shareTasks(divideUp(count_, kTaskTuples), count_ * kernel_.depth, 4, [&](Long task) {
      const Long first = task * kTaskTuples;
      const Long end = std::min(count_, first + kTaskTuples);
      for (Long batch = first / inEachBatch_; batch * inEachBatch_ < end; ++batch)
        std::fill(numbers + std::max(first, batch * inEachBatch_), numbers + std::min(end, (batch + 1) * inEachBatch_),
                  batch);
      if (!HWY_DYNAMIC_DISPATCH(numberTuples)(kernel_, indices + first * kernel_.depth, end - first, numbers + first))
        failed = true;
    });
    for (Long i = 0; failed && i < count_ * kernel_.depth; ++i) {
      const auto axis = static_cast<int>(kernel_.batchAxes + i % kernel_.depth);
      if (indices[i] >= kernel_.extents[axis] || indices[i] < -kernel_.wrapOf(axis))
        refuseIndex(NDArray::scalar(indices[i]), axis, kernel_.extents, kernel_.refusesNegative);
    }
  }

 private:
  SliceNumbers kernel_;
  Long count_;
  Long inEachBatch_;
};

const Registration<SliceNumbers, PreparedSliceNumbers> kSliceNumbers;

}  // namespace
}  // namespace sd
#endif
