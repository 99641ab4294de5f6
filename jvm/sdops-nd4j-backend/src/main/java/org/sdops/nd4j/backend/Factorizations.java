package org.sdops.nd4j.backend;

import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.nd4j.linalg.api.blas.BlasException;
import org.nd4j.linalg.api.blas.impl.BaseLapack;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** LAPACK's functions, on sdops's ops. Those take either float type, so each d function is its s function. */
final class Factorizations extends BaseLapack {
    /** A refusal, such as of a matrix that is not positive definite, becomes ND4J's error for LAPACK. */
    private static INDArray[] evaluate(String name, INDArray a, int... integers) {
        try {
            return Calls.evaluate(name, integers, a);
        } catch (RuntimeException refusal) {
            throw (BlasException) new BlasException(refusal.getMessage(), 1).initCause(refusal);
        }
    }

    /** The pivots are the rows that were swapped in, counted from 1. */
    @Override
    public void sgetrf(int rows, int columns, INDArray a, INDArray pivots, INDArray info) {
        INDArray[] factors = evaluate("lu", a);
        a.assign(factors[0]);
        int[] sources = factors[1].toIntVector();
        int[] order = IntStream.range(0, rows).toArray();
        for (int k = 0; k < Math.min(rows, columns); k++) {
            int swapped = ArrayUtils.indexOf(order, sources[k], k);
            ArrayUtils.swap(order, k, swapped);
            pivots.data().put(k, swapped + 1);
        }
    }

    @Override
    public void dgetrf(int rows, int columns, INDArray a, INDArray pivots, INDArray info) {
        sgetrf(rows, columns, a, pivots, info);
    }

    /** The other triangle gets zeros. */
    @Override
    public void spotrf(byte uplo, int size, INDArray a, INDArray info) {
        INDArray lower = evaluate("cholesky", Matrices.symmetric((char) uplo, a))[0];
        a.assign(uplo == 'U' ? lower.transpose() : lower);
    }

    @Override
    public void dpotrf(byte uplo, int size, INDArray a, INDArray info) {
        spotrf(uplo, size, a, info);
    }

    /** Q replaces the matrix. */
    @Override
    public void sgeqrf(int rows, int columns, INDArray a, INDArray r, INDArray info) {
        if (rows < columns) {
            throw new BlasException("geqrf takes no matrix with more columns than rows", -2);
        }
        INDArray[] factors = evaluate("qr", a);
        a.assign(factors[0]);
        if (r != null) {
            r.assign(factors[1]);
        }
    }

    @Override
    public void dgeqrf(int rows, int columns, INDArray a, INDArray r, INDArray info) {
        sgeqrf(rows, columns, a, r, info);
    }

    /** With the job V, the eigenvectors replace the matrix. */
    @Override
    public int ssyev(char job, char uplo, int size, INDArray a, INDArray values) {
        INDArray[] system = evaluate("eigh", Matrices.symmetric(uplo, a));
        values.assign(system[0].reshape(values.shape()));
        if (Matrices.is(job, 'V')) {
            a.assign(system[1]);
        }
        return 0;
    }

    @Override
    public int dsyev(char job, char uplo, int size, INDArray a, INDArray values) {
        return ssyev(job, uplo, size, a, values);
    }

    /** Either matrix of vectors may be null. */
    @Override
    public void sgesvd(
            byte jobU,
            byte jobVt,
            int rows,
            int columns,
            INDArray a,
            INDArray values,
            INDArray u,
            INDArray vt,
            INDArray info) {
        // The full matrix for the longer side is large, and is made only if it is wanted.
        boolean isFull = (rows > columns ? u : vt) != null;
        INDArray[] factors = evaluate("svd", a, isFull ? 1 : 0, u == null && vt == null ? 0 : 1, 0);
        values.reshape(values.length())
                .get(NDArrayIndex.interval(0, factors[0].length()))
                .assign(factors[0]);
        if (u != null) {
            u.assign(factors[1]);
        }
        if (vt != null) {
            vt.assign(factors[2].transpose());
        }
    }

    @Override
    public void dgesvd(
            byte jobU,
            byte jobVt,
            int rows,
            int columns,
            INDArray a,
            INDArray values,
            INDArray u,
            INDArray vt,
            INDArray info) {
        sgesvd(jobU, jobVt, rows, columns, a, values, u, vt, info);
    }

    /** The inverse replaces the factors that getrf gave. */
    @Override
    public void getri(int size, INDArray a, int stride, int[] pivots, INDArray work, int workLength, int info) {
        int[] order = IntStream.range(0, size).toArray();
        for (int k = 0; k < size; k++) {
            ArrayUtils.swap(order, k, pivots[k] - 1);
        }
        INDArray swaps = Nd4j.pullRows(Nd4j.eye(size).castTo(a.dataType()), 1, order);
        a.assign(Matrices.solve('U', 'N', 'N', a, Matrices.solve('L', 'N', 'U', a, swaps)));
    }
}
