// Linear algebra on the matrices over the last two axes. Table.inc explains the rows.

// Linear systems

SD_SCHEMA(Solve, (bool, lower, true), (bool, transposed, false), (bool, unitDiagonal, false))
SD_OP(solve, Solve, Solve)
SD_METHOD(solve, solve, "The z with x z = b, for a square x and a vector or matrices b.", (Array, b))
SD_OP(triangular_solve, TriangularSolve, Solve)
SD_METHOD(triangularSolve, triangular_solve, "Likewise with only the lower or the upper triangle of x.", (Array, b),
          (Optional, lower), (Optional, transposed), (Optional, unitDiagonal))
// Singular values up to rcond times the largest count as 0. A negative rcond is float64's epsilon times the longer side.
SD_SCHEMA(LeastSquares, (double, rcond, -1))
SD_OP(least_squares, LeastSquares, LeastSquares)
SD_METHOD(lstsq, least_squares, "The shortest z that brings x z nearest to b.", (Array, b), (Optional, rcond))
SD_OP(matrix_inverse, Inverse, None)
SD_METHOD(inverse, matrix_inverse, "The inverse matrix.")

// Determinants

SD_OP(matrix_determinant, Determinant, None)
SD_METHOD(det, matrix_determinant, "The determinant.")
SD_OP(slogdet, SignAndLogDeterminant, None)
SD_LIST_METHOD(slogdet, slogdet, "The determinant's sign, and the logarithm of its absolute value.")

// Factorisations

SD_OP(cholesky, Cholesky, None)
SD_METHOD(cholesky, cholesky, "The lower triangular L with L L' = x. It reads the lower triangle of x.")
SD_OP(lu_matrices, LuMatrices, None)
SD_LIST_METHOD(lu, lu_matrices, "A permutation P, a unit lower triangular L and an upper triangular U, with P L U = x.")
SD_SCHEMA(Qr, (bool, complete, false))
SD_OP(qr, Qr, Qr)
SD_LIST_METHOD(qr, qr, "Q with orthonormal columns and an upper triangular R, with Q R = x.", (Optional, complete))

// Spectra

SD_SCHEMA(Svd, (bool, fullMatrices, true))
SD_OP(singular_system, Svd, Svd)
SD_LIST_METHOD(svd, singular_system, "U, the singular values from the largest down, and V'.", (Optional, fullMatrices))
SD_OP(svdvals, SingularValues, None)
SD_METHOD(svdvals, svdvals, "Only the singular values.")
SD_OP(eigh, Eigh, None)
SD_LIST_METHOD(eigh, eigh, "A symmetric matrix's eigenvalues from the smallest up, and its eigenvectors as columns.")
SD_OP(eigvalsh, SymmetricEigenvalues, None)
SD_METHOD(eigvalsh, eigvalsh, "Only those eigenvalues.")
SD_OP(eig, Eig, None)
SD_LIST_METHOD(eig, eig, "Any square matrix's eigenvalues and eigenvectors. A new last axis has the two parts of each number.")

// What only formulas and gradients emit

SD_OP(lu_factor, LuFactor, None, .listed = false)
SD_OP(cofactors, Cofactors, None, .listed = false)
