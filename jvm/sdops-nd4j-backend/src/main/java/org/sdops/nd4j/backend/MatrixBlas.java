package org.sdops.nd4j.backend;

import static org.sdops.nd4j.backend.Matrices.is;
import static org.sdops.nd4j.backend.Matrices.op;

import org.nd4j.linalg.api.blas.Level3;
import org.nd4j.linalg.api.blas.params.MMulTranspose;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.executioner.OpExecutionerUtil;
import org.nd4j.linalg.api.ops.impl.reduce.Mmul;
import org.nd4j.linalg.factory.Nd4j;

/** BLAS's level 3. A matrix's rows and columns are those of its shape, whatever its order. */
final class MatrixBlas implements Level3 {
    /** As in ND4J, the letters are not read: its callers pass the matrices as they are to be multiplied. */
    @Override
    public void gemm(
            char order, char transA, char transB, double alpha, INDArray a, INDArray b, double beta, INDArray c) {
        Matrices.multiply(alpha, a, b, beta, c);
    }

    @Override
    public void gemm(
            INDArray a, INDArray b, INDArray c, boolean transposeA, boolean transposeB, double alpha, double beta) {
        Nd4j.exec(new Mmul(
                a,
                b,
                c,
                alpha,
                beta,
                MMulTranspose.builder()
                        .transposeA(transposeA)
                        .transposeB(transposeB)
                        .build()));
        OpExecutionerUtil.checkForAny(c);
    }

    @Override
    public void symm(char order, char side, char uplo, double alpha, INDArray a, INDArray b, double beta, INDArray c) {
        multiplyOnSide(side, alpha, Matrices.symmetric(uplo, a), b, beta, c);
    }

    private static void multiplyOnSide(char side, double alpha, INDArray a, INDArray b, double beta, INDArray c) {
        Matrices.multiply(alpha, is(side, 'L') ? a : b, is(side, 'L') ? b : a, beta, c);
    }

    @Override
    public void syrk(char order, char uplo, char trans, double alpha, INDArray a, double beta, INDArray c) {
        Matrices.updateTriangle(uplo, alpha, op(trans, a).mmul(op(trans, a).transpose()), beta, c);
    }

    @Override
    public void syr2k(
            char order, char uplo, char trans, double alpha, INDArray a, INDArray b, double beta, INDArray c) {
        INDArray half = op(trans, a).mmul(op(trans, b).transpose());
        Matrices.updateTriangle(uplo, alpha, half.add(half.transpose()), beta, c);
    }

    /** As in BLAS, the product replaces b. */
    @Override
    public void trmm(
            char order,
            char side,
            char uplo,
            char trans,
            char diag,
            double alpha,
            INDArray a,
            INDArray b,
            INDArray unused) {
        multiplyOnSide(side, alpha, op(trans, Matrices.triangular(uplo, diag, a)), b.dup(), 0, b);
    }

    /** On the right, x a = b is a' x' = b'. */
    @Override
    public void trsm(char order, char side, char uplo, char trans, char diag, double alpha, INDArray a, INDArray b) {
        boolean isLeft = is(side, 'L');
        INDArray target = isLeft ? b : b.transpose();
        target.assign(Matrices.solve(uplo, is(trans, 'N') == isLeft ? 'N' : 'T', diag, a, target)
                .muli(alpha));
    }
}
