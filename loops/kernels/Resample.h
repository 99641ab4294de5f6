// The kernel that multiplies an axis by a sparse matrix. It resizes images, takes regions of them, and gives the
// gradients of both.
#pragma once

#include <vector>

#include "loops/kernels/Lowering.h"
#include "sd/NDArray.h"

namespace sd {

/// Built row by row, on the host.
class SparseMatrix {
 public:
  /// Refuses more rows than a table could be made for quickly.
  SparseMatrix(Long columns, Long rows);

  Long rows() const { return std::ssize(starts_) - 1; }
  Long columns() const { return columns_; }

  /// Adds to the open row. It leaves a weight of 0 out, so that a NaN goes no further than it must.
  void add(Long column, double weight);
  /// Likewise, but the entry is always one of its own.
  void append(Long column, double weight);
  /// Makes the open row's weights add up to 1.
  void normalizeRow();
  void endRow() { starts_.push_back(std::ssize(indices_)); }

  SparseMatrix transposed() const;
  /// For a matrix that picks one column in each row: how many rows in turn pick each column, if that is the same for
  /// all; and else 0.
  Long repeats() const;
  /// The column of each row's first entry, or 0.
  NDArray firstColumns() const;
  /// Where each row starts, each entry's column, and its weight.
  std::array<Tensor, 3> tensors(Lowering& lowering, DataType type) const;

 private:
  static constexpr Long kEntryBytes = sizeof(Long) + sizeof(double);

  Long columns_;
  std::vector<Long> starts_{0};
  std::vector<Long> indices_;
  std::vector<double> weights_;
};

/// Its inputs are x, dense as [outer, columns, inner], and a matrix's tensors. Its output is [outer, rows, inner].
struct Resample {
  static constexpr std::string_view kName = "resample";
  enum Operand { kInput, kStarts, kIndices, kWeights, kOutput };

  /// float32 or float64.
  DataType type;
  Long outer;
  Long inner;
  /// Whether a row gives the largest of its terms, and not their sum. Either is 0 for an empty row.
  bool takesLargest = false;
  Long columns = 0;
  Long rows = 0;

  Need needOf(int operand) const { return {operand == kStarts || operand == kIndices ? DataType::INT64 : type}; }
};

void lowerSparseProduct(Lowering& lowering, const SparseMatrix& matrix, Resample kernel, const Tensor& x,
                        const Tensor& z);

struct AxisMap {
  int axis;
  SparseMatrix matrix;
};

/// Applies each matrix along its axis. The tensors may have any type and strides, and are not empty.
void lowerResampling(Lowering& lowering, const Tensor& x, ListView<AxisMap> maps, const Tensor& z);

}  // namespace sd
