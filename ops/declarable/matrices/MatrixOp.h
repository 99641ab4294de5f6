// What the ops of linear algebra share.
#pragma once

#include "libnd4j/Types.h"
#include "loops/kernels/Factorization.h"
#include "ops/declarable/ShapedFormula.h"

namespace sd::ops {

/// The shape of an input, as a batch of matrices. Any extent may be kUnknown.
struct Matrices {
  enum Form { kAny, kSquare };

  /// Refuses an array of too few axes, or of another form.
  explicit Matrices(const PartialShape& array, Form form = kAny);

  /// Its type is that of the results. Integers and bools give float64.
  PartialShape batch;
  Long rows = kUnknown;
  Long columns = kUnknown;

  /// The lesser of the two.
  Long least() const { return std::min(rows, columns); }
  /// A result that has these extents for each matrix.
  PartialShape each(ListView<Long> extents) const;
  Factorization kernel(Factorization::Kind kind) const {
    return {kind, computeType(batch.type), batch.length(), rows, columns};
  }
};

/// A kernel may refuse a matrix after it has written others. So it writes temporaries, which are then copied.
void lowerOnTemporaries(Lowering& lowering, const Kernel& kernel, ListView<Tensor> inputs,
                        ListView<const Tensor*> outputs);

/// An op on the matrices in its first input. Its gradient is computed in the type that its kernels have.
class MatrixOp : public ShapedFormula {
 public:
  void differentiate(Backward& backward) const final;

 protected:
  MatrixOp(const OpRow& row, int inputs, int outputs) : ShapedFormula(row, {.inputs = inputs, .outputs = outputs}) {}

  /// The gradient of each input, given those of the outputs.
  virtual std::vector<Expression> gradientsAt(ListView<Expression> inputs, ListView<Expression> upstream,
                                              const Parameters& parameters) const = 0;
};

// Words for formulas on matrices whose extents are known.

/// x in the type that its kernels have.
inline Expression computable(const Expression& x) { return x.as(computeType(Matrices(x.shape()).batch.type)); }
/// Each matrix, transposed.
Expression transposed(const Expression& x);
/// The rows or the columns from `first` on.
Expression rowsOf(const Expression& x, Long first, Long count);
Expression columnsOf(const Expression& x, Long first, Long count);
/// A vector for each matrix, or a number, in a shape that broadcasts against the matrices.
inline Expression asRow(const Expression& vectors) { return vectors.expandDims(-2); }
inline Expression asColumn(const Expression& vectors) { return vectors.expandDims(-1); }
inline Expression asFactor(const Expression& numbers) { return asColumn(asColumn(numbers)); }
/// The gradient of an op that reads only the lower triangle, from one that treats the two triangles apart.
inline Expression foldedDown(const Expression& g) { return g.tril() + transposed(g).tril(-1); }

}  // namespace sd::ops
