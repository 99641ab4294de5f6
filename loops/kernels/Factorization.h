#pragma once

#include "loops/kernels/Kernel.h"

namespace sd {

/// The kernel that factors each matrix a of a batch, or solves with it. It may refuse a matrix after it has written
/// the results of others. Only a CPU has it.
struct Factorization {
  static constexpr std::string_view kName = "matrix factorisation";

  /// Each with its operands after a. Below, k is the lesser of a's rows and columns.
  enum class Kind {
    Lu,          ///< L below U in one matrix; the sign of the permutation; and the row of a that each row came from
    Solve,       ///< b, and then x with a x = b
    Substitute,  ///< likewise for a triangular a
    Cholesky,    ///< the lower factor
    Qr,          ///< Q with `width` columns, and R with as many rows
    Eigh,        ///< the eigenvalues, and perhaps the eigenvectors as columns
    Svd,         ///< the singular values; and perhaps U with `width` columns, and V^T with `height` rows
  };

  Kind kind;
  /// float32 or float64.
  DataType type;
  Long count;
  Long rows;
  Long columns;
  /// For a solve, the columns of b.
  Long width = 0;
  Long height = 0;
  bool givesVectors = false;
  /// Whether a solve is with the transpose of a.
  bool transposes = false;
  /// Of a triangular a.
  bool isLower = true;
  bool hasUnitDiagonal = false;

  Need needOf(int operand) const { return {kind == Kind::Lu && operand == 3 ? DataType::INT64 : type}; }
};

/// The kernel that finds the eigenvalues and eigenvectors of any square matrices. Its operands are those three. A
/// complex number is its real part and then its imaginary one. Only a CPU has it.
struct Eigensystem {
  static constexpr std::string_view kName = "eigensystem";

  Long count;
  Long size;

  static Need needOf(int /*operand*/) { return {DataType::DOUBLE}; }
};

}  // namespace sd
