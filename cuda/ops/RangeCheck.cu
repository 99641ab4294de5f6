// The range check on a GPU. A thread writes only if it finds an outlier.

#include "loops/kernels/RangeCheck.h"

#include "cuda/kernels/ForEachIndex.h"
#include "cuda/kernels/GlobalMemory.h"
#include "cuda/kernels/Pack.h"
#include "cuda/runtime/GpuKernel.h"
#include "loops/kernels/OrderKeys.h"

namespace sd::cuda {
namespace {

/// A thread for every kElements elements, which lie `threads` apart.
struct FindOutliers {
  static constexpr int kElements = 8;

  RangeCheck bounds;
  DataType type;
  OrderKeys order;
  Long length;
  Long threads;
  const void* elements;
  unsigned long long* verdict;

  SD_DEVICE void operator()(Long thread) const {
    visitType(type, [&]<class T>(std::type_identity<T>) {
      using Wide = RangeCheck::Wide<ComputeOf<T>>;
      std::array<T, kElements> loaded;
      SD_UNROLLED for (int i = 0; i < kElements; ++i) loaded[i] =
          elementOf<T>(elements, std::min(thread + i * threads, length - 1));
      SD_UNROLLED for (const T element : loaded) report(convert<Wide>(element));
    });
  }

  template <class Wide>
  SD_DEVICE void report(Wide element) const {
    const Verdict own = bounds.verdictOn(element, order);
    SD_UNROLLED for (int side = 0; side < 2; ++side) {
      if (own[side] != 0) atomicMax(&elementOf<unsigned long long>(verdict, side), own[side]);
    }
  }
};

class GpuRangeCheck final : public GpuKernel {
 public:
  GpuRangeCheck(const RangeCheck& bounds, const Operands& operands)
      : GpuKernel(operands),
        bounds_(bounds),
        type_(operands.inputs[0].dataType()),
        length_(operands.inputs[0].length()) {}

 private:
  void queue(const Bindings& bindings) const override {
    auto* verdict = bindings.at<unsigned long long>(1);
    check(cudaMemsetAsync(verdict, 0, sizeof(Verdict), stream()), "clear a verdict");
    const Long threads = divideUp(length_, FindOutliers::kElements);
    launchForEachIndex(threads, FindOutliers{bounds_, type_, OrderKeys(RangeCheck::wideTypeOf(type_)), length_, threads,
                                             bindings.operands[0], verdict});
  }

  RangeCheck bounds_;
  DataType type_;
  Long length_;
};

const GpuRegistration<RangeCheck, GpuRangeCheck> kRangeCheck;

}  // namespace
}  // namespace sd::cuda
