// The kernel that searches sorted rows, on a GPU.

#include "loops/kernels/SearchSorted.h"

#include "cuda/kernels/ForEachIndex.h"
#include "cuda/kernels/GlobalMemory.h"
#include "cuda/runtime/GpuKernel.h"
#include "loops/kernels/OrderKeys.h"

namespace sd::cuda {
namespace {

/// A thread for each value.
template <class T>
struct CountEarlier {
  SearchSorted kernel;
  const T* rows;
  const T* values;
  int64_t* counts;

  SD_HOST_DEVICE void operator()(Long place) const {
    const T* row = rows + place / kernel.valueCount * kernel.rowLength;
    const T value = elementOf<T>(values, place);
    Long low = 0;
    for (Long high = kernel.rowLength; low < high;) {
      const Long middle = (low + high) / 2;
      const T element = elementOf<T>(row, middle);
      const bool isBefore = kernel.right ? comesBefore<true>(element, value) : comesBefore<false>(element, value);
      low = isBefore ? middle + 1 : low;
      high = isBefore ? high : middle;
    }
    elementOf<int64_t>(counts, place) = low;
  }
};

class GpuSearch final : public GpuKernel {
 public:
  GpuSearch(const SearchSorted& kernel, const Operands& operands) : GpuKernel(operands), kernel_(kernel) {}

 private:
  void queue(const Bindings& bindings) const override {
    visitOrderingType(kernel_.type, [&]<class T>(std::type_identity<T>) {
      launchForEachIndex(kernel_.rowCount * kernel_.valueCount,
                         CountEarlier<T>{kernel_, bindings.at<T>(0), bindings.at<T>(1), bindings.at<int64_t>(2)});
    });
  }

  SearchSorted kernel_;
};

const GpuRegistration<SearchSorted, GpuSearch> kSearchSorted;

}  // namespace
}  // namespace sd::cuda
