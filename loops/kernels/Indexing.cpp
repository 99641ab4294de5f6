#include "loops/kernels/Indexing.h"

#include "libnd4j/InlineVector.h"
#include "libnd4j/Refuse.h"
#include "libnd4j/Types.h"
#include "loops/kernels/RangeCheck.h"
#include "sd/NDArray.h"

namespace sd {
namespace {

/// The indices as int64, apart from `written`.
Tensor denseIndices(Lowering& lowering, const IndexJob& job, const Tensor& written) {
  return lowering.apartFrom({&written}, lowering.suited(job.indices, {DataType::INT64}));
}

/// A look at a few indices that are at hand takes less time than handing them to a kernel.
bool areFewAndFromStart(const Lowering& lowering, const Tensor& indices, Long extent) {
  constexpr Long kFew = 256;
  if (!lowering.isEager() || !lowering.device.isHost() || indices.isEmpty() || indices.length() > kFew) return false;
  const std::span all(reinterpret_cast<const int64_t*>(addressOf(indices)), indices.length());
  return std::ranges::all_of(all, [&](int64_t index) { return index >= 0 && index < extent; });
}

QueuedCheck checkIndices(Lowering& lowering, const IndexJob& job, const Tensor& indices) {
  if (job.areInRange || areFewAndFromStart(lowering, indices, job.table.extent(job.axis))) return QueuedCheck(lowering);
  const bool signs = isSigned(job.indices.dataType());
  const auto extent = static_cast<double>(job.table.extent(job.axis));
  const auto refusal = [table = AxisValues(job.table.extents()), axis = job.axis, strict = job.refusesNegative,
                        signs](const NDArray& outlier) {
    refuseIndex(signs ? outlier : NDArray::scalar(static_cast<uint64_t>(outlier.e<int64_t>(0))), axis, table, strict);
  };
  return {lowering, indices, {signs && !job.refusesNegative ? -extent : 0, extent - 1}, refusal};
}

/// The kernel's inputs.
struct IndexInputs : InlineVector<Tensor, 3> {
  IndexInputs(const Tensor& indices, const Tensor& source, const QueuedCheck& check) : InlineVector(3) {
    emplace(indices);
    emplace(source);
    if (check.verdict.has_value()) emplace(*check.verdict);
  }
};

Indexing kernelFor(const IndexJob& job, bool scatters, DataType type, const QueuedCheck& check) {
  const Long count = job.perElement ? job.indices.extent(job.axis) : job.indices.length();
  IndexedRows rows{scatters, type, nullptr, nullptr, nullptr, job.perElement, 1, job.table.extent(job.axis), count, 1};
  for (int axis = 0; axis < job.table.rank(); ++axis) {
    if (axis != job.axis) (axis < job.axis ? rows.outer : rows.inner) *= job.table.extent(axis);
  }
  return {rows, check.verdict.has_value()};
}

}  // namespace

void lowerGather(Lowering& lowering, const IndexJob& job) {
  const Tensor indices = denseIndices(lowering, job, job.list);
  QueuedCheck check = checkIndices(lowering, job, indices);
  const Indexing gather = kernelFor(job, false, job.table.dataType(), check);
  // A failed check stops the kernel, but would not stop a copy of its output. Without one, a call waits only once.
  if (!Need{gather.rows.type}.isMetBy(job.list, lowering.device) || mayOverlap(job.table, job.list)) check.finish();
  lowering.run(gather, IndexInputs(indices, job.table, check).items(), {job.list});
  check.finish();
}

void lowerScatter(Lowering& lowering, const IndexJob& job, Combination how, const Tensor& initial,
                  const Tensor& whole) {
  requireDistinctElements({&whole});
  const Tensor indices = denseIndices(lowering, job, whole);
  QueuedCheck check = checkIndices(lowering, job, indices);
  check.finish();
  if (whole.isEmpty()) return;
  const DataType promoted = promote(initial.dataType(), job.list.dataType());
  const Need need{how == Combination::Assign ? promoted : addingType(promoted)};
  const Tensor list = lowering.apartFrom({&whole}, lowering.suited(job.list, need));
  const bool isCorner = job.table.length() < whole.length();
  const bool isDirect = !isCorner && need.isMetBy(whole, lowering.device);
  const Tensor results = isDirect ? whole : lowering.temporary(ShapeInfo(need.type, job.table.extents()));
  Tensor start = initial;
  for (int axis = 0; isCorner && axis < initial.rank(); ++axis) start = start.sliced(axis, 0, job.table.extent(axis));
  Indexing kernel = kernelFor(job, true, need.type, check);
  kernel.rows.combination = how;
  const KernelOf<Indexing> scatter(kernel);
  const IndexInputs inputs(indices, list, check);
  if (list.isEmpty()) {
    lowering.copy(start, results);
  } else if (start.dataType() == need.type && sameView(start, results)) {
    lowering.runKernel(scatter, inputs.items(), {results});
  } else {
    lowering.accumulate(scatter, inputs.items(), start, results);
  }
  if (isCorner) lowering.copy(initial, whole);
  if (!isDirect) lowering.copy(results, job.table, promoted);
}

void refuseIndex(const NDArray& index, int axis, ListView<Long> table, bool refusesNegative) {
  const bool signs = isSigned(index.dataType());
  if (refusesNegative && signs && index.e<int64_t>(0) < 0)
    refuse("index ", index.e<int64_t>(0), " is negative, and here none counts from the end");
  refuse("index ", signs ? std::to_string(index.e<int64_t>(0)) : std::to_string(index.e<uint64_t>(0)),
         " is out of range for axis ", axis, " of ", table);
}

}  // namespace sd
