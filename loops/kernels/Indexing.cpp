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

QueuedCheck checkIndices(Lowering& lowering, const IndexJob& job, const Tensor& indices) {
  const bool signs = isSigned(job.indices.dataType());
  const auto extent = static_cast<double>(job.table.extent(job.axis));
  const auto refusal = [table = PackedShape(job.table.shape), axis = job.axis, strict = job.refusesNegative,
                        signs](const NDArray& outlier) {
    const auto index = outlier.e<int64_t>(0);
    if (strict && signs && index < 0) refuse("index ", index, " is negative, which TensorFlow's gather does not allow");
    refuse("index ", signs ? std::to_string(index) : std::to_string(static_cast<uint64_t>(index)),
           " is out of range for axis ", axis, " of ", table.unpacked());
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

void lowerScatterAdd(Lowering& lowering, const IndexJob& job, const Tensor& initial, const Tensor& whole) {
  requireDistinctElements({&whole});
  const Tensor indices = denseIndices(lowering, job, whole);
  QueuedCheck check = checkIndices(lowering, job, indices);
  check.finish();
  if (whole.isEmpty()) return;
  const DataType promoted = promote(initial.dataType(), job.list.dataType());
  const Need need{addingType(promoted)};
  const Tensor list = lowering.apartFrom({&whole}, lowering.suited(job.list, need));
  const bool isCorner = job.table.length() < whole.length();
  const bool isDirect = !isCorner && need.isMetBy(whole, lowering.device);
  const Tensor sums = isDirect ? whole : lowering.temporary(ShapeInfo(need.type, job.table.extents()));
  const KernelOf<Indexing> scatter(kernelFor(job, true, need.type, check));
  const IndexInputs inputs(indices, list, check);
  if (list.isEmpty()) {
    lowering.copy(initial, sums);
  } else if (initial.dataType() == need.type && sameView(initial, sums)) {
    lowering.runKernel(scatter, inputs.items(), {sums});
  } else {
    lowering.accumulate(scatter, inputs.items(), initial, sums);
  }
  if (isCorner) lowering.copy(initial, whole);
  if (!isDirect) lowering.copy(sums, job.table, promoted);
}

}  // namespace sd
