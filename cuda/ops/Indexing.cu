// The indexing kernel on a GPU. Atomic additions would leave the bits to chance, so a scatter sorts the list's rows by
// their target, and combines each target's in order.

#include "loops/kernels/Indexing.h"

#include "cuda/kernels/Divisor.h"
#include "cuda/kernels/ForEachIndex.h"
#include "cuda/kernels/GlobalMemory.h"
#include "cuda/kernels/Pack.h"
#include "cuda/kernels/Sort.h"
#include "cuda/runtime/GpuKernel.h"
#include "libnd4j/Types.h"

namespace sd::cuda {
namespace {

/// Finds the element of the table that an element of the list stands for.
struct ListPlaces {
  explicit ListPlaces(const IndexedRows& given) : rows(given), byInner(given.inner), byCount(given.count) {}

  IndexedRows rows;
  Divisor byInner;
  Divisor byCount;

  struct Place {
    Long outer;
    Long row;
    Long column;
  };

  SD_HOST_DEVICE Long listLength() const { return rows.outer * rows.count * rows.inner; }

  SD_HOST_DEVICE bool indicesFailed() const {
    const auto verdict = inGlobalMemory<Pack<uint64_t, 2>>(rows.verdict);
    return (verdict[0] | verdict[1]) != 0;
  }

  SD_HOST_DEVICE Place placeInList(Long offset) const {
    const auto row = static_cast<Long>(byInner.divide(static_cast<uint64_t>(offset)));
    const auto outer = static_cast<Long>(byCount.divide(static_cast<uint64_t>(row)));
    return {outer, row - outer * rows.count, offset - row * rows.inner};
  }

  SD_HOST_DEVICE Long rowNamedBy(Long index) const { return rows.rowOf(elementOf<int64_t>(rows.indices, index)); }

  SD_HOST_DEVICE Long offsetInTable(Long offset) const {
    const Place at = placeInList(offset);
    // The index may be any number, since its check has not been read yet.
    const auto row = static_cast<uint64_t>(rowNamedBy(rows.perElement ? offset : at.row));
    return static_cast<Long>((at.outer * rows.extent + row) * rows.inner + at.column);
  }
};

/// A thread copies several elements of the list, a block's width apart. It has all their loads in flight at once.
template <class T>
struct GatherElements {
  using Argument = ListPlaces;
  static constexpr int kRegisters = 64;
  static constexpr int kElements = 4;
  static constexpr int kSpan = kElements * kBlockThreads;

  SD_DEVICE static void run(const ListPlaces& places) {
    const Long first = Long{blockIdx.x} * kSpan + threadIdx.x;
    const Long length = places.listLength();
    std::array<Long, kElements> offsets;
    SD_UNROLLED for (int i = 0; i < kElements; ++i) offsets[i] =
        places.offsetInTable(std::min(first + i * kBlockThreads, length - 1));
    if (places.indicesFailed()) return;
    std::array<T, kElements> elements;
    SD_UNROLLED for (int i = 0; i < kElements; ++i) elements[i] = elementOf<T>(places.rows.table, offsets[i]);
    SD_UNROLLED for (int i = 0; i < kElements; ++i) {
      if (first + i * kBlockThreads < length) elementOf<T>(places.rows.list, first + i * kBlockThreads) = elements[i];
    }
  }
};

/// A thread for each index. A key has the index's number above its target.
template <class Key>
struct MakeTargetKey : ListPlaces {
  Key* keys;
  int targetBits;

  SD_HOST_DEVICE void operator()(Long index) const {
    const Long target = rows.perElement ? offsetInTable(index) : rowNamedBy(index);
    elementOf<Key>(keys, index) = static_cast<Key>(index) << targetBits | static_cast<Key>(target);
  }
};

/// The thread at the start of a run of equal targets combines its column of that run.
template <Combination How, class T, class Key>
struct CombineRun : ListPlaces {
  const Key* keys;
  int targetBits;

  SD_HOST_DEVICE Long targetAt(Long place) const {
    return static_cast<Long>(elementOf<Key>(keys, place) & ((Key{1} << targetBits) - 1));
  }

  SD_HOST_DEVICE void operator()(Long offset) const {
    if (indicesFailed()) return;
    const auto [outer, first, column] = placeInList(offset);
    const Long target = targetAt(first);
    if (first > 0 && targetAt(first - 1) == target) return;
    T& element = elementOf<T>(rows.table, (outer * rows.extent + target) * rows.inner + column);
    T result = element;
    for (Long place = first; place < rows.count && targetAt(place) == target; ++place) {
      const auto row = static_cast<Long>(elementOf<Key>(keys, place) >> targetBits);
      result = combined<How>(result, elementOf<T>(rows.list, (outer * rows.count + row) * rows.inner + column));
    }
    element = result;
  }
};

class GpuIndexing final : public GpuKernel {
 public:
  GpuIndexing(const Indexing& kernel, const Operands& operands) : GpuKernel(operands), kernel_(kernel) {
    if (!kernel.rows.scatters) return;
    const IndexedRows flat = flattened(kernel.rows);
    const int targetBits = bitsFor(flat.extent);
    scratchBytes =
        sorter_.emplace(operands.device, flat.count, targetBits, targetBits + bitsFor(flat.count)).scratchBytes();
  }

 private:
  void queue(const Bindings& bindings) const override {
    const IndexedRows rows = kernel_.bound(bindings);
    if (!rows.scatters) return gather(rows);
    sorter_->visitKey(
        [&]<class Key>(std::type_identity<Key>) { scatter(rows, reinterpret_cast<Key*>(bindings.scratch)); });
  }

  /// With an index for each element, both tensors count as rows of one element.
  static IndexedRows flattened(IndexedRows rows) {
    if (!rows.perElement) return rows;
    rows.extent *= rows.outer * rows.inner;
    rows.count *= rows.outer * rows.inner;
    rows.outer = rows.inner = 1;
    return rows;
  }

  /// Whole rows move in the widest units that their addresses allow.
  static void gather(IndexedRows rows) {
    Long unit = sizeOf(rows.type);
    if (!rows.perElement) {
      const Long rowBytes = rows.inner * unit;
      const uintptr_t starts =
          reinterpret_cast<uintptr_t>(rows.table) | reinterpret_cast<uintptr_t>(rows.list) | rowBytes;
      unit = Long{1} << std::countr_zero(starts | sizeof(__uint128_t));
      rows.inner = rowBytes / unit;
    }
    const ListPlaces places(rows);
    const auto inUnitsOf = [&]<class T>(std::type_identity<T>) {
      cuda::launch<GatherElements<T>>({divideUp(places.listLength(), GatherElements<T>::kSpan)}, places);
    };
    if (unit == 1) return inUnitsOf(std::type_identity<uint8_t>());
    if (unit == 2) return inUnitsOf(std::type_identity<uint16_t>());
    if (unit == 4) return inUnitsOf(std::type_identity<uint32_t>());
    unit == 8 ? inUnitsOf(std::type_identity<uint64_t>()) : inUnitsOf(std::type_identity<__uint128_t>());
  }

  template <class Key>
  void scatter(const IndexedRows& rows, Key* keys) const {
    const ListPlaces flat(flattened(rows));
    const int targetBits = bitsFor(flat.rows.extent);
    launchForEachIndex(flat.rows.count, MakeTargetKey<Key>{ListPlaces(rows), keys, targetBits});
    const Key* sorted = sorter_->sort(keys);
    visitCombination(rows.combination, rows.type, [&]<Combination How, class T>() {
      launchForEachIndex(flat.listLength(), CombineRun<How, T, Key>{flat, sorted, targetBits});
    });
  }

  Indexing kernel_;
  std::optional<KeySorter> sorter_;
};

const GpuRegistration<Indexing, GpuIndexing> kIndexing;

}  // namespace
}  // namespace sd::cuda
