// The kernel that selects a rank, on a GPU. A key has its element's row above the element's order key, so one radix
// sort orders all rows, whether they are few or many.

#include "loops/kernels/SelectRank.h"

#include "cuda/kernels/Divisor.h"
#include "cuda/kernels/ForEachIndex.h"
#include "cuda/kernels/GlobalMemory.h"
#include "cuda/kernels/Sort.h"
#include "cuda/runtime/GpuKernel.h"
#include "loops/kernels/OrderKeys.h"

namespace sd::cuda {
namespace {

/// A thread for each element.
template <class Key>
struct MakeRankKey {
  OrderKeys order;
  Divisor byRowLength;
  const void* elements;
  Key* keys;

  SD_HOST_DEVICE void operator()(Long index) const {
    const Key row = byRowLength.divide(static_cast<uint64_t>(index));
    elementOf<Key>(keys, index) = row << order.bits | order.keyOf(loadBits(elements, index, order.bits));
  }
};

/// A thread for each row.
template <class Key>
struct PickRank {
  OrderKeys order;
  SelectRank kernel;
  const Key* keys;
  void* selected;

  SD_HOST_DEVICE uint64_t keyAt(Long row, Long place) const {
    return static_cast<uint64_t>(elementOf<Key>(keys, row * kernel.rowLength + place)) & order.highest();
  }

  SD_HOST_DEVICE void operator()(Long row) const {
    const uint64_t last = keyAt(row, kernel.rowLength - 1);
    storeBits(selected, row, order.bits, order.elementOf(order.isNan(last) ? last : keyAt(row, kernel.rank)));
  }
};

class GpuSelectRank final : public GpuKernel {
 public:
  GpuSelectRank(const SelectRank& kernel, const Operands& operands)
      : GpuKernel(operands),
        kernel_(kernel),
        order_(kernel.type),
        // A key has room to shift the row past the element's bits, even if there is one row.
        sorter_(operands.device, kernel.rowCount * kernel.rowLength, order_.bits + bitsFor(kernel.rowCount - 1),
                order_.bits + bitsFor(kernel.rowCount)) {
    scratchBytes = sorter_.scratchBytes();
  }

 private:
  void queue(const Bindings& bindings) const override {
    sorter_.visitKey([&]<class Key>(std::type_identity<Key>) {
      auto* keys = reinterpret_cast<Key*>(bindings.scratch);
      launchForEachIndex(kernel_.rowCount * kernel_.rowLength,
                         MakeRankKey<Key>{order_, Divisor(kernel_.rowLength), bindings.operands[0], keys});
      launchForEachIndex(kernel_.rowCount, PickRank<Key>{order_, kernel_, sorter_.sort(keys), bindings.operands[1]});
    });
  }

  SelectRank kernel_;
  OrderKeys order_;
  KeySorter sorter_;
};

const GpuRegistration<SelectRank, GpuSelectRank> kSelectRank;

}  // namespace
}  // namespace sd::cuda
