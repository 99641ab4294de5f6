// The kernel that reads, or updates, the places of a table that indices name.
#pragma once

#include "loops/kernels/IndexedRows.h"
#include "loops/kernels/Lowering.h"

namespace sd {

/// Its inputs are the indices, what it reads, and on a GPU the indices' Verdict. A gather reads the table and a scatter
/// the list, and the output is the other of the two.
struct Indexing {
  static constexpr std::string_view kName = "indexing";

  /// With no pointers yet.
  IndexedRows rows;
  bool hasVerdict;

  int output() const { return hasVerdict ? 3 : 2; }

  Need needOf(int operand) const {
    if (operand == 0 || (operand == 2 && hasVerdict)) return {operand == 0 ? DataType::INT64 : DataType::UINT64};
    return {.type = rows.type, .accumulates = operand == output() && rows.scatters};
  }

  IndexedRows bound(const Bindings& bindings) const {
    IndexedRows all = rows;
    all.indices = bindings.at<int64_t>(0);
    all.table = bindings.operands[rows.scatters ? output() : 1];
    all.list = bindings.operands[rows.scatters ? 1 : output()];
    if (hasVerdict) all.verdict = bindings.at<uint64_t>(2);
    return all;
  }
};

/// The list has the table's shape, with that of the indices in place of `axis`. With `perElement` it has just the shape
/// of the indices, which is the table's along the other axes.
struct IndexJob {
  Tensor table;
  int axis;
  Tensor indices;
  Tensor list;
  bool perElement = false;
  /// Whether a negative index is out of range, as in TensorFlow. Otherwise it counts from the end.
  bool refusesNegative = false;
  /// Whether the caller answers for the indices, so that they need no check.
  bool areInRange = false;
};

// Both take tensors of any type and strides, and refuse an index that is out of range before they write.

void lowerGather(Lowering& lowering, const IndexJob& job);

/// `whole` becomes `initial`, which broadcasts to it, combined with the list. The job's table is `whole`, or with
/// `perElement` a corner of it.
void lowerScatter(Lowering& lowering, const IndexJob& job, Combination how, const Tensor& initial, const Tensor& whole);

/// Refuses an index along that axis of the table, which is out of range or negative where it must not be.
[[noreturn]] void refuseIndex(const NDArray& index, int axis, ListView<Long> table, bool refusesNegative);

}  // namespace sd
