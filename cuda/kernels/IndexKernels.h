// The kernels that gather and scatter.
#pragma once

#include "cuda/kernels/GlobalMemory.h"
#include "loops/IndexedRows.h"

namespace sd::cuda {

struct IndexLaunch {
  Long threads;
  IndexedRows rows;

  /// The table's element that the list's element at these three indices stands for.
  template <class T>
  SD_HOST_DEVICE T& inTable(Long outer, Long row, Long column) const {
    const Long place = rows.perElement ? (outer * rows.count + row) * rows.inner + column : row;
    const Long index = rows.rowOf(inGlobalMemory<int64_t>(const_cast<int64_t*>(rows.indices) + place));
    return inGlobalMemory<T>(static_cast<T*>(rows.table) + (outer * rows.extent + index) * rows.inner + column);
  }
};

/// A thread for each element of the list.
template <class T>
struct Gather {
  using Argument = IndexLaunch;

  SD_HOST_DEVICE static void run(const IndexLaunch& launch, Long index) {
    const IndexedRows& rows = launch.rows;
    const Long row = index / rows.inner;
    inGlobalMemory<T>(static_cast<T*>(rows.list) + index) =
        launch.inTable<T>(row / rows.count, row % rows.count, index % rows.inner);
  }
};

/// A thread for each column goes through the indices in order. Atomic additions would leave the bits to chance.
template <class T>
struct ScatterAdd {
  using Argument = IndexLaunch;

  SD_HOST_DEVICE static void run(const IndexLaunch& launch, Long index) {
    const IndexedRows& rows = launch.rows;
    const Long outer = index / rows.inner;
    const Long column = index % rows.inner;
    for (Long row = 0; row < rows.count; ++row)
      launch.inTable<T>(outer, row, column) +=
          inGlobalMemory<T>(static_cast<T*>(rows.list) + (outer * rows.count + row) * rows.inner + column);
  }
};

/// `launch(Kernel(), argument)` queues one.
template <class Launcher>
void chooseIndexKernel(const IndexedRows& rows, Launcher launch) {
  const IndexLaunch argument{rows.outer * rows.inner * (rows.scatters ? 1 : rows.count), rows};
  if (rows.scatters && rows.type == DataType::FLOAT32) return launch(ScatterAdd<float>(), argument);
  if (rows.scatters && rows.type == DataType::DOUBLE) return launch(ScatterAdd<double>(), argument);
  if (rows.scatters) return launch(ScatterAdd<uint64_t>(), argument);
  if (sizeOf(rows.type) == 1) return launch(Gather<uint8_t>(), argument);
  if (sizeOf(rows.type) == 2) return launch(Gather<uint16_t>(), argument);
  sizeOf(rows.type) == 4 ? launch(Gather<uint32_t>(), argument) : launch(Gather<uint64_t>(), argument);
}

/// Queues the work on the call's stream.
void launchIndexed(const IndexedRows& rows);

}  // namespace sd::cuda
