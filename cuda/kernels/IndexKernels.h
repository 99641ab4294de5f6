// The kernels that gather and scatter. Atomic additions would leave the bits to chance, so a scatter sorts the list's
// rows by their target, and adds each target's in order.
#pragma once

#include "cuda/kernels/Divisor.h"
#include "cuda/kernels/GlobalMemory.h"
#include "loops/kernels/IndexedRows.h"

namespace sd::cuda {

/// A thread for each element of the list.
struct IndexLaunch {
  explicit IndexLaunch(const IndexedRows& given)
      : threads(given.outer * given.count * given.inner), rows(given), byInner(given.inner), byCount(given.count) {}

  Long threads;
  IndexedRows rows;
  Divisor byInner;
  Divisor byCount;

  struct Place {
    Long outer;
    Long row;
    Long column;
  };

  SD_HOST_DEVICE Place placeInList(Long offset) const {
    const auto row = static_cast<Long>(byInner.divide(static_cast<uint64_t>(offset)));
    const auto outer = static_cast<Long>(byCount.divide(static_cast<uint64_t>(row)));
    return {outer, row - outer * rows.count, offset - row * rows.inner};
  }

  SD_HOST_DEVICE Long rowNamedBy(Long index) const {
    return rows.rowOf(inGlobalMemory<int64_t>(const_cast<int64_t*>(rows.indices) + index));
  }

  /// Of the element that the list's element at this offset stands for.
  SD_HOST_DEVICE Long offsetInTable(Long offset) const {
    const Place at = placeInList(offset);
    return (at.outer * rows.extent + rowNamedBy(rows.perElement ? offset : at.row)) * rows.inner + at.column;
  }
};

template <class T>
struct Gather {
  using Argument = IndexLaunch;

  SD_HOST_DEVICE static void run(const IndexLaunch& launch, Long offset) {
    inGlobalMemory<T>(static_cast<T*>(launch.rows.list) + offset) =
        inGlobalMemory<T>(static_cast<T*>(launch.rows.table) + launch.offsetInTable(offset));
  }
};

/// A key has an index's number above its target.
template <class Key>
struct ScatterLaunch : IndexLaunch {
  Key* keys;
  int targetBits;

  SD_HOST_DEVICE Key keyAt(Long place) const { return inGlobalMemory<Key>(keys + place); }
  SD_HOST_DEVICE Long targetOf(Key key) const { return static_cast<Long>(key & ((Key{1} << targetBits) - 1)); }
};

/// A thread for each index.
template <class Key>
struct MakeTargets {
  using Argument = ScatterLaunch<Key>;

  SD_HOST_DEVICE static void run(const Argument& launch, Long index) {
    const Long target = launch.rows.perElement ? launch.offsetInTable(index) : launch.rowNamedBy(index);
    inGlobalMemory<Key>(launch.keys + index) = static_cast<Key>(index) << launch.targetBits | static_cast<Key>(target);
  }
};

/// The thread at the start of a run of equal targets adds up its column of that run.
template <class T, class Key>
struct AddRuns {
  using Argument = ScatterLaunch<Key>;

  SD_HOST_DEVICE static void run(const Argument& launch, Long offset) {
    const IndexedRows& rows = launch.rows;
    const auto [outer, first, column] = launch.placeInList(offset);
    const Long target = launch.targetOf(launch.keyAt(first));
    if (first > 0 && launch.targetOf(launch.keyAt(first - 1)) == target) return;
    T& element = inGlobalMemory<T>(static_cast<T*>(rows.table) + (outer * rows.extent + target) * rows.inner + column);
    T sum = element;
    for (Long place = first; place < rows.count; ++place) {
      const Key key = launch.keyAt(place);
      if (launch.targetOf(key) != target) break;
      const auto row = static_cast<Long>(key >> launch.targetBits);
      sum += inGlobalMemory<T>(static_cast<T*>(rows.list) + (outer * rows.count + row) * rows.inner + column);
    }
    element = sum;
  }
};

}  // namespace sd::cuda
