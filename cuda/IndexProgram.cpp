#include "cuda/IndexProgram.h"

#include <bit>

#include "cuda/kernels/IndexKernelList.h"
#include "cuda/kernels/Sort.h"

namespace sd::cuda {
namespace {

int bitsFor(Long largest) { return static_cast<int>(std::bit_width(static_cast<uint64_t>(largest))); }

/// Whole rows move in the widest units that their addresses allow.
void gather(IndexedRows rows) {
  Long unit = sizeOf(rows.type);
  if (!rows.perElement) {
    const Long rowBytes = rows.inner * unit;
    const uintptr_t starts =
        reinterpret_cast<uintptr_t>(rows.table) | reinterpret_cast<uintptr_t>(rows.list) | rowBytes;
    unit = Long{1} << std::countr_zero(starts | sizeof(__uint128_t));
    rows.inner = rowBytes / unit;
  }
  const IndexLaunch launch(rows);
  if (unit == Long{sizeof(__uint128_t)}) return launchForEachIndex<Gather<__uint128_t>>(launch);
  visitSize(static_cast<int>(unit), [&]<class T>(std::type_identity<T>) { launchForEachIndex<Gather<T>>(launch); });
}

template <class Key>
void scatterSorted(const IndexedRows& rows, const IndexedRows& flat, Device device) {
  const int targetBits = bitsFor(flat.extent);
  KeySorter<Key> sorter(device, flat.count, targetBits);
  ScatterLaunch<Key> keys{IndexLaunch(rows), sorter.unsorted(), targetBits};
  keys.threads = flat.count;
  launchForEachIndex<MakeTargets<Key>>(keys);
  const ScatterLaunch<Key> runs{IndexLaunch(flat), sorter.sort(), targetBits};
  if (rows.type == DataType::FLOAT32) return launchForEachIndex<AddRuns<float, Key>>(runs);
  if (rows.type == DataType::DOUBLE) return launchForEachIndex<AddRuns<double, Key>>(runs);
  launchForEachIndex<AddRuns<uint64_t, Key>>(runs);
}

/// With an index for each element, both arrays count as rows of one element.
void scatter(const IndexedRows& rows, Device device) {
  IndexedRows flat = rows;
  if (rows.perElement) {
    flat.extent *= rows.outer * rows.inner;
    flat.count *= rows.outer * rows.inner;
    flat.outer = flat.inner = 1;
  }
  const bool fits = bitsFor(flat.extent) + bitsFor(flat.count) <= 64;
  (fits ? scatterSorted<uint64_t> : scatterSorted<__uint128_t>)(rows, flat, device);
}

template <class Key>
void selectSorted(const NDArray& rows, Long rank, const NDArray& selected, int keyBits) {
  KeySorter<Key> sorter(rows.device(), rows.lengthOf(), keyBits);
  RankLaunch<Key> launch{.threads = rows.lengthOf(),
                         .values = static_cast<std::byte*>(rows.buffer()),
                         .keys = sorter.unsorted(),
                         .type = rows.dataType(),
                         .rowLength = rows.sizeAt(1),
                         .rowLengthDivisor = Divisor(rows.sizeAt(1)),
                         .rank = rank};
  launchForEachIndex<MakeKeys<Key>>(launch);
  launch.keys = sorter.sort();
  launch.threads = rows.sizeAt(0);
  launch.values = static_cast<std::byte*>(selected.buffer());
  launchForEachIndex<PickRank<Key>>(launch);
}

}  // namespace

void launchIndexed(const IndexedRows& rows, Device device) { rows.scatters ? scatter(rows, device) : gather(rows); }

void launchPooling(const Pooling& pooling) {
  const WindowLaunch<Pooling> launch(pooling,
                                     {pooling.outer, pooling.outputHeight(), pooling.outputWidth(), pooling.inner});
  (pooling.type == DataType::FLOAT32 ? launchForEachIndex<Pool<float>> : launchForEachIndex<Pool<double>>)(launch);
}

void launchFolding(const Folding& folding) {
  const WindowLaunch<Folding> launch(folding,
                                     {folding.batch, folding.channels, folding.down.extent, folding.across.extent});
  (folding.type == DataType::FLOAT32 ? launchForEachIndex<Fold<float>> : launchForEachIndex<Fold<double>>)(launch);
}

void launchSelection(const NDArray& rows, Long rank, const NDArray& selected) {
  const int keyBits = 8 * sizeOf(rows.dataType()) + bitsFor(rows.sizeAt(0) - 1);
  const bool fits = keyBits <= 64 && sizeOf(rows.dataType()) == 4;
  (fits ? selectSorted<uint64_t> : selectSorted<__uint128_t>)(rows, rank, selected, keyBits);
}

}  // namespace sd::cuda
