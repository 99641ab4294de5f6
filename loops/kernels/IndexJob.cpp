#include "loops/kernels/IndexJob.h"

#include <cstring>
#include <vector>

#include "libnd4j/Overlap.h"
#include "libnd4j/Refuse.h"
#include "libnd4j/Types.h"
#include "libnd4j/Views.h"
#include "loops/kernels/Backend.h"
#include "loops/kernels/KernelArrays.h"
#include "loops/kernels/RowJob.h"

namespace sd {
namespace {

/// The lowest and the highest, which come from a GPU in one copy.
std::array<int64_t, 2> rangeOf(const NDArray& indices) {
  static const std::array kReducers{functorNamed("Min"), functorNamed("Max")};
  const NDArray extremes = NDArray::uninitialized(ShapeInfo(DataType::INT64, {2}), indices.device());
  const ShapeInfo one(DataType::INT64, std::vector<Long>(indices.rankOf(), 1));
  for (const Long place : {0, 1}) {
    const NDArray extreme = viewOf(extremes, {place, one});
    run(RowJob{kReducers[place], DataType::INT64, {&indices}, AxisSet().set(), &extreme});
  }
  std::array<int64_t, 2> range{};
  std::memcpy(range.data(), extremes.to(Device::host()).buffer(), sizeof range);
  return range;
}

/// As int64 on the device, and apart from `written`.
NDArray checkedIndices(const IndexJob& job, const NDArray& written) {
  NDArray indices = suitedTo(job.indices.to(written.device()), DataType::INT64, written.device());
  if (indices.isEmpty()) return indices;
  if (mayOverlap(indices, written)) indices = copyFor(indices, DataType::INT64, written.device());
  const Long extent = job.table.sizeAt(job.axis);
  const Long lowest = isSigned(job.indices.dataType()) ? -extent : 0;
  for (const Long index : rangeOf(indices)) {
    if (index >= lowest && index < extent) continue;
    refuse("index ", lowest == 0 && extent > 0 ? std::to_string(static_cast<uint64_t>(index)) : std::to_string(index),
           " is out of range for axis ", job.axis, " of ", job.table.shape());
  }
  return indices;
}

void runOn(const IndexJob& job, bool scatters, const NDArray& table, const NDArray& indices, const NDArray& list) {
  if (list.isEmpty()) return;
  IndexedRows rows{scatters,
                   table.dataType(),
                   table.buffer(),
                   list.buffer(),
                   static_cast<const int64_t*>(indices.buffer()),
                   job.perElement,
                   1,
                   table.sizeAt(job.axis),
                   job.perElement ? indices.sizeAt(job.axis) : indices.lengthOf(),
                   1};
  for (int axis = 0; axis < table.rankOf(); ++axis) {
    if (axis != job.axis) (axis < job.axis ? rows.outer : rows.inner) *= table.sizeAt(axis);
  }
  backendFor(table.device()).run(rows, table.device());
}

}  // namespace

void gather(const IndexJob& job) {
  requireDistinctElements({&job.list});
  const Device device = job.list.device();
  const DataType type = job.table.dataType();
  const NDArray indices = checkedIndices(job, job.list);
  if (job.list.isEmpty()) return;
  const NDArray table = suitedTo(job.table, type, device);
  writeThrough(job.list, type, {&table}, [&](const NDArray& list) { runOn(job, false, table, indices, list); });
}

void scatterAdd(const IndexJob& job, const NDArray& initial) {
  requireDistinctElements({&job.table});
  const Device device = job.table.device();
  const DataType promoted = promote(initial.dataType(), job.list.dataType());
  const DataType type = addingType(promoted);
  const NDArray indices = checkedIndices(job, job.table);
  if (job.table.isEmpty()) return;
  const NDArray list = suitedTo(job.list, type, device);
  const bool direct = suitsKernel(job.table, type, device) && !mayOverlap(list, job.table);
  const NDArray table = direct ? job.table : NDArray::uninitialized(ShapeInfo(type, job.table.extents()), device);
  if (initial.dataType() != type || !sameView(initial, table)) copyArray(initial, table);
  runOn(job, true, table, indices, list);
  if (direct) return;
  Job result = copyJob(table, job.table);
  result.outputs[0].via = promoted;
  run(result);
}

}  // namespace sd
