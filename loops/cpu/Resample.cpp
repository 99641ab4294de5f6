// The resample kernel on the CPU.

#include "loops/kernels/Resample.h"

#include "loops/cpu/threads/Team.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "loops/cpu/Resample.cpp"
#include <hwy/foreach_target.h>

#include "loops/lanes/Vector-inl.h"
#include "loops/math/Resampling-inl.h"

SD_TARGET_BEGIN

/// The elements of one row's result from `first` on. The last lanes overlap those before them.
template <class V, class T>
SD_LANES void resampleRow(const Resample& kernel, const Bindings& bindings, const T* x, Long row, T* z) {
  const Long* starts = bindings.at<Long>(Resample::kStarts);
  const Long* indices = bindings.at<Long>(Resample::kIndices);
  const T* weights = bindings.at<T>(Resample::kWeights);
  const Long inner = kernel.inner;
  for (Long next = 0; next < inner; next += V::kLanes) {
    const Long at = std::min(next, inner - V::kLanes);
    combineEntries<V>(starts[row], starts[row + 1], kernel.takesLargest, [&](Long entry) SD_LAMBDA {
      return V::load(x + indices[entry] * inner + at) * weights[entry];
    }).store(z + at);
  }
}

/// The lines are the rows of each outer index in turn.
template <class T>
void resampleLinesOf(const Resample kernel, const Bindings& bindings, Long first, Long end) {
  const T* x = bindings.at<T>(Resample::kInput) + first / kernel.rows * kernel.columns * kernel.inner;
  T* z = bindings.at<T>(Resample::kOutput) + first * kernel.inner;
  for (Long line = first, row = first % kernel.rows; line < end; ++line, z += kernel.inner) {
    if (kernel.inner >= LanesOf<T, 4>::kLanes) {
      resampleRow<LanesOf<T, 4>>(kernel, bindings, x, row, z);
    } else if (kernel.inner >= LanesOf<T, 1>::kLanes) {
      resampleRow<LanesOf<T, 1>>(kernel, bindings, x, row, z);
    } else {
      resampleRow<Scalar<T>>(kernel, bindings, x, row, z);
    }
    if (++row < kernel.rows) continue;
    row = 0;
    x += kernel.columns * kernel.inner;
  }
}

void resampleLines(const Resample& kernel, const Bindings& bindings, Long first, Long end) {
  (kernel.type == DataType::FLOAT32 ? resampleLinesOf<float> : resampleLinesOf<double>)(kernel, bindings, first, end);
}

SD_TARGET_END

#if HWY_ONCE
namespace sd {
HWY_EXPORT(resampleLines);

namespace {

class PreparedResample final : public PreparedKernel {
 public:
  PreparedResample(const Resample& kernel, const Operands& operands)
      : kernel_(kernel),
        cost_(divideUp(operands.inputs[Resample::kIndices].length(), kernel.rows) * (kernel.inner < 8 ? 8 : 1)) {}

  void launch(const Bindings& bindings) const override {
    constexpr Long kTaskElements = 8192;
    const Long lines = kernel_.outer * kernel_.rows;
    const Long inTask = divideUp(kTaskElements, kernel_.inner);
    cpu::shareTasks(divideUp(lines, inTask), lines * kernel_.inner, cost_, [&](Long task) {
      HWY_DYNAMIC_DISPATCH(resampleLines)(kernel_, bindings, task * inTask, std::min((task + 1) * inTask, lines));
    });
  }

 private:
  Resample kernel_;
  Long cost_;
};

const Registration<Resample, PreparedResample> kResample;

}  // namespace
}  // namespace sd
#endif
