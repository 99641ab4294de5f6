// The kernel that reads, or adds to, the places of a table that indices name.
#pragma once

#include "loops/kernels/IndexedRows.h"
#include "loops/kernels/Lowering.h"

namespace sd {

/// Its inputs are the indices and what it reads: the table for a gather, and the list for a scatter. Its output is the
/// other of the two.
struct Indexing {
  static constexpr std::string_view kName = "indexing";

  /// With no pointers yet.
  IndexedRows rows;

  Need needOf(int operand) const {
    return {.type = operand == 0 ? DataType::INT64 : rows.type, .accumulates = operand == 2 && rows.scatters};
  }

  IndexedRows bound(const Bindings& bindings) const {
    IndexedRows all = rows;
    all.indices = bindings.at<int64_t>(0);
    all.table = bindings.operands[rows.scatters ? 2 : 1];
    all.list = bindings.operands[rows.scatters ? 1 : 2];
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
};

// Both take tensors of any type and strides, and refuse an index that is out of range before they write.

void lowerGather(Lowering& lowering, const IndexJob& job);

/// `whole` becomes `initial`, which broadcasts to it, plus the list. The job's table is `whole`, or with `perElement` a
/// corner of it.
void lowerScatterAdd(Lowering& lowering, const IndexJob& job, const Tensor& initial, const Tensor& whole);

}  // namespace sd
