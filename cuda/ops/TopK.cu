// The top-k kernel on a GPU. One stable radix sort orders all rows: a key has its element's index above the sorted
// bits, which are the row above the element's own key.

#include "loops/kernels/TopK.h"

#include "cuda/kernels/Divisor.h"
#include "cuda/kernels/ForEachIndex.h"
#include "cuda/kernels/GlobalMemory.h"
#include "cuda/kernels/Sort.h"
#include "cuda/runtime/GpuKernel.h"

namespace sd::cuda {
namespace {

/// A thread for each element.
template <class Key>
struct MakeTopKey {
  TopK kernel;
  OrderKeys order;
  int sortedBits;
  Divisor byRowLength;
  const void* elements;
  Key* keys;

  SD_HOST_DEVICE void operator()(Long place) const {
    const uint64_t row = byRowLength.divide(static_cast<uint64_t>(place));
    const Key index = static_cast<uint64_t>(place) - row * static_cast<uint64_t>(kernel.rowLength);
    elementOf<Key>(keys, place) =
        index << sortedBits | Key{row} << order.bits | kernel.keyOf(order, loadBits(elements, place, order.bits));
  }
};

/// A thread for each chosen element.
template <class Key>
struct PickTop {
  TopK kernel;
  int bits;
  int sortedBits;
  const Key* keys;
  const void* elements;
  void* values;
  int64_t* indices;

  SD_HOST_DEVICE void operator()(Long place) const {
    const Long rowStart = place / kernel.k * kernel.rowLength;
    const auto index = static_cast<Long>(elementOf<Key>(keys, rowStart + place % kernel.k) >> sortedBits);
    elementOf<int64_t>(indices, place) = index;
    storeBits(values, place, bits, loadBits(elements, rowStart + index, bits));
  }
};

class GpuTopK final : public GpuKernel {
 public:
  GpuTopK(const TopK& kernel, const Operands& operands)
      : GpuKernel(operands),
        kernel_(kernel),
        order_(kernel.type),
        sortedBits_(order_.bits + bitsFor(kernel.rowCount - 1)),
        sorter_(operands.device, kernel.rowCount * kernel.rowLength, sortedBits_,
                sortedBits_ + bitsFor(kernel.rowLength)) {
    scratchBytes = sorter_.scratchBytes();
  }

 private:
  void queue(const Bindings& bindings) const override {
    sorter_.visitKey([&]<class Key>(std::type_identity<Key>) {
      auto* keys = reinterpret_cast<Key*>(bindings.scratch);
      launchForEachIndex(
          kernel_.rowCount * kernel_.rowLength,
          MakeTopKey<Key>{kernel_, order_, sortedBits_, Divisor(kernel_.rowLength), bindings.operands[0], keys});
      launchForEachIndex(kernel_.rowCount * kernel_.k,
                         PickTop<Key>{kernel_, order_.bits, sortedBits_, sorter_.sort(keys), bindings.operands[0],
                                      bindings.operands[1], bindings.at<int64_t>(2)});
    });
  }

  TopK kernel_;
  OrderKeys order_;
  int sortedBits_;
  KeySorter sorter_;
};

const GpuRegistration<TopK, GpuTopK> kTopK;

}  // namespace
}  // namespace sd::cuda
