#include "loops/kernels/Indexing.h"

#include "libnd4j/Refuse.h"
#include "libnd4j/Types.h"
#include "loops/kernels/Rows.h"

namespace sd {
namespace {

/// The least and the greatest of some dense indices. On a GPU those two are all that the tensor has.
std::array<int64_t, 2> rangeOf(const Tensor& indices) {
  std::array<int64_t, 2> range{};
  if (!indices.device.isHost()) {
    readOnHost(indices, range.data());
    return range;
  }
  const std::span all(reinterpret_cast<const int64_t*>(addressOf(indices)), indices.length());
  range.fill(all[0]);
  for (const int64_t index : all) range = {std::min(range[0], index), std::max(range[1], index)};
  return range;
}

/// The indices as int64, apart from `written`.
Tensor checkedIndices(Lowering& lowering, const IndexJob& job, const Tensor& written) {
  Tensor indices = lowering.apartFrom({&written}, lowering.suited(job.indices, {DataType::INT64}));
  if (indices.isEmpty()) return indices;
  const auto refuseIfOutside = [table = PackedShape(job.table.shape), axis = job.axis, strict = job.refusesNegative,
                                signs = isSigned(job.indices.dataType())](ListView<Tensor> inputs, ListView<Tensor>) {
    const std::array<int64_t, 2> range = rangeOf(inputs[0]);
    if (strict && signs && range[0] < 0)
      refuse("index ", range[0], " is negative, which TensorFlow's gather does not allow");
    const Long extent = table.extents()[axis];
    for (const Long index : range) {
      if (index >= (signs ? -extent : 0) && index < extent) continue;
      refuse("index ", signs ? std::to_string(index) : std::to_string(static_cast<uint64_t>(index)),
             " is out of range for axis ", axis, " of ", table.unpacked());
    }
  };
  // Reading this many takes less time than two more kernels.
  constexpr Long kMostRead = 1024;
  const bool areFew = indices.device.isHost() && indices.length() <= kMostRead;
  lowering.check({areFew ? indices : extremesOf(lowering, indices, DataType::INT64)}, refuseIfOutside);
  return indices;
}

Indexing kernelFor(const IndexJob& job, bool scatters, DataType type) {
  const Long count = job.perElement ? job.indices.extent(job.axis) : job.indices.length();
  IndexedRows rows{scatters, type, nullptr, nullptr, nullptr, job.perElement, 1, job.table.extent(job.axis), count, 1};
  for (int axis = 0; axis < job.table.rank(); ++axis) {
    if (axis != job.axis) (axis < job.axis ? rows.outer : rows.inner) *= job.table.extent(axis);
  }
  return {rows};
}

}  // namespace

void lowerGather(Lowering& lowering, const IndexJob& job) {
  const Tensor indices = checkedIndices(lowering, job, job.list);
  lowering.run(kernelFor(job, false, job.table.dataType()), {indices, job.table}, {job.list});
}

void lowerScatterAdd(Lowering& lowering, const IndexJob& job, const Tensor& initial, const Tensor& whole) {
  requireDistinctElements({&whole});
  const Tensor indices = checkedIndices(lowering, job, whole);
  if (whole.isEmpty()) return;
  const DataType promoted = promote(initial.dataType(), job.list.dataType());
  const Need need{addingType(promoted)};
  const Tensor list = lowering.apartFrom({&whole}, lowering.suited(job.list, need));
  const bool isCorner = job.table.length() < whole.length();
  const bool isDirect = !isCorner && need.isMetBy(whole, lowering.device);
  const Tensor sums = isDirect ? whole : lowering.temporary(ShapeInfo(need.type, job.table.extents()));
  const KernelOf<Indexing> scatter(kernelFor(job, true, need.type));
  if (list.isEmpty()) {
    lowering.copy(initial, sums);
  } else if (initial.dataType() == need.type && sameView(initial, sums)) {
    lowering.runKernel(scatter, {indices, list}, {sums});
  } else {
    lowering.accumulate(scatter, {indices, list}, initial, sums);
  }
  if (isCorner) lowering.copy(initial, whole);
  if (!isDirect) lowering.copy(sums, job.table, promoted);
}

}  // namespace sd
