// The kernel that lists true elements, on a GPU. A key has its element's place above a bit that is 1 if the element is
// false. A stable sort by that one bit brings the true ones to the front.

#include "loops/kernels/TrueIndices.h"

#include "cuda/kernels/ForEachIndex.h"
#include "cuda/kernels/GlobalMemory.h"
#include "cuda/kernels/Sort.h"
#include "cuda/runtime/GpuKernel.h"

namespace sd::cuda {
namespace {

/// A thread for each element.
struct MakeTruthKey {
  const uint8_t* mask;
  uint64_t* keys;

  SD_HOST_DEVICE void operator()(Long index) const {
    elementOf<uint64_t>(keys, index) =
        static_cast<uint64_t>(index) << 1 | (elementOf<uint8_t>(mask, index) == 0 ? 1 : 0);
  }
};

/// A thread for each true element.
struct SplitByAxis {
  int rank;
  std::array<Long, kMaxRank> shape;
  Long count;
  const uint64_t* keys;
  int64_t* list;

  SD_HOST_DEVICE void operator()(Long column) const {
    auto place = static_cast<Long>(elementOf<uint64_t>(keys, column) >> 1);
    for (int axis = rank - 1; axis >= 0; place /= shape[axis--])
      elementOf<int64_t>(list, axis * count + column) = place % shape[axis];
  }
};

class GpuTrueIndices final : public GpuKernel {
 public:
  GpuTrueIndices(TrueIndices kernel, const Operands& operands)
      : GpuKernel(operands),
        kernel_(std::move(kernel)),
        length_(operands.inputs[0].length()),
        sorter_(operands.device, length_, 1, 64) {
    scratchBytes = sorter_.scratchBytes();
  }

 private:
  void queue(const Bindings& bindings) const override {
    auto* keys = reinterpret_cast<uint64_t*>(bindings.scratch);
    launchForEachIndex(length_, MakeTruthKey{bindings.at<uint8_t>(0), keys});
    SplitByAxis split{kernel_.shape.size(), {}, kernel_.count, sorter_.sort(keys), bindings.at<int64_t>(1)};
    std::ranges::copy(kernel_.shape, split.shape.begin());
    launchForEachIndex(kernel_.count, split);
  }

  TrueIndices kernel_;
  Long length_;
  KeySorter sorter_;
};

const GpuRegistration<TrueIndices, GpuTrueIndices> kTrueIndices;

}  // namespace
}  // namespace sd::cuda
