// The top-k and sort kernels on a GPU. One stable radix sort orders all rows: a key has its element's index above the
// sorted bits, which are the row above the element's own key.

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
  /// Either may be null.
  void* values;
  int64_t* indices;

  SD_HOST_DEVICE void operator()(Long place) const {
    const Long rowStart = place / kernel.k * kernel.rowLength;
    const auto index = static_cast<Long>(elementOf<Key>(keys, rowStart + place % kernel.k) >> sortedBits);
    if (indices != nullptr) elementOf<int64_t>(indices, place) = index;
    if (values != nullptr) storeBits(values, place, bits, loadBits(elements, rowStart + index, bits));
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

  GpuTopK(const Sort& sort, const Operands& operands) : GpuTopK(sort.rows, operands) {
    (sort.givesIndices ? givesValues_ : givesIndices_) = false;
  }

 private:
  void queue(const Bindings& bindings) const override {
    std::byte* values = givesValues_ ? bindings.operands[1] : nullptr;
    auto* indices = givesIndices_ ? reinterpret_cast<int64_t*>(bindings.operands.back()) : nullptr;
    sorter_.visitKey([&]<class Key>(std::type_identity<Key>) {
      auto* keys = reinterpret_cast<Key*>(bindings.scratch);
      launchForEachIndex(
          kernel_.rowCount * kernel_.rowLength,
          MakeTopKey<Key>{kernel_, order_, sortedBits_, Divisor(kernel_.rowLength), bindings.operands[0], keys});
      launchForEachIndex(
          kernel_.rowCount * kernel_.k,
          PickTop<Key>{kernel_, order_.bits, sortedBits_, sorter_.sort(keys), bindings.operands[0], values, indices});
    });
  }

  TopK kernel_;
  OrderKeys order_;
  int sortedBits_;
  KeySorter sorter_;
  bool givesValues_ = true;
  bool givesIndices_ = true;
};

const GpuRegistration<TopK, GpuTopK> kTopK;
const GpuRegistration<Sort, GpuTopK> kSort;

}  // namespace
}  // namespace sd::cuda
