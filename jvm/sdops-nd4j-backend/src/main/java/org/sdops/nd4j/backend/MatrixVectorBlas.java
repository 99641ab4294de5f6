package org.sdops.nd4j.backend;

import static org.sdops.nd4j.backend.Matrices.is;

import java.util.stream.IntStream;
import org.nd4j.linalg.api.blas.Level2;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * BLAS's level 2. A matrix's rows and columns are those of its shape, whatever its order. A band has a column for each
 * of the matrix's, and a packed triangle lists the columns one after another.
 */
final class MatrixVectorBlas implements Level2 {
    private static INDArray column(INDArray x) {
        return x.reshape(x.length(), 1);
    }

    private static INDArray outer(INDArray x, INDArray y) {
        return column(x).mmul(column(y).transpose());
    }

    private static int lengthOf(INDArray x) {
        return Math.toIntExact(x.length());
    }

    private static INDArray ofBand(INDArray band, int rows, int below, int above) {
        return Matrices.unpacked(
                band,
                rows,
                band.columns(),
                (i, j) -> i - j > below || j - i > above ? -1 : j * band.rows() + above + i - j);
    }

    private static INDArray ofHalfBand(char uplo, INDArray band) {
        int width = band.rows() - 1;
        return ofBand(band, band.columns(), is(uplo, 'U') ? 0 : width, is(uplo, 'U') ? width : 0);
    }

    private static int packedPlace(char uplo, int size, int i, int j) {
        if (is(uplo, 'U')) {
            return i > j ? -1 : j * (j + 1) / 2 + i;
        }
        return i < j ? -1 : j * (2 * size - j - 1) / 2 + i;
    }

    private static INDArray ofPacked(char uplo, INDArray packed, int size) {
        return Matrices.unpacked(packed, size, size, (i, j) -> packedPlace(uplo, size, i, j));
    }

    private static void addToPacked(char uplo, INDArray terms, INDArray packed) {
        int size = terms.rows();
        int[] places = IntStream.range(0, size * size)
                .filter(k -> packedPlace(uplo, size, k % size, k / size) >= 0)
                .toArray();
        INDArray listed =
                Calls.evaluate("gather", new int[] {0}, Nd4j.toFlattened('f', terms), Nd4j.createFromArray(places))[0];
        packed.addi(listed.reshape(packed.shape()));
    }

    /** As in ND4J, the matrix is never transposed. */
    @Override
    public void gemv(char order, char trans, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
        Matrices.multiply(alpha, a, column(x), beta, column(y));
    }

    @Override
    public void gbmv(
            char order,
            char trans,
            int below,
            int above,
            double alpha,
            INDArray a,
            INDArray x,
            double beta,
            INDArray y) {
        INDArray dense = ofBand(a, lengthOf(is(trans, 'N') ? y : x), below, above);
        gemv(order, 'N', alpha, Matrices.op(trans, dense), x, beta, y);
    }

    @Override
    public void symv(char order, char uplo, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
        gemv(order, 'N', alpha, Matrices.symmetric(uplo, a), x, beta, y);
    }

    @Override
    public void sbmv(char order, char uplo, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
        symv(order, uplo, alpha, ofHalfBand(uplo, a), x, beta, y);
    }

    @Override
    public void spmv(char order, char uplo, double alpha, INDArray a, INDArray x, double beta, INDArray y) {
        symv(order, uplo, alpha, ofPacked(uplo, a, lengthOf(x)), x, beta, y);
    }

    @Override
    public void ger(char order, double alpha, INDArray x, INDArray y, INDArray a) {
        Matrices.multiply(alpha, column(x), column(y).transpose(), 1, a);
    }

    @Override
    public void syr(char order, char uplo, int size, double alpha, INDArray x, INDArray a) {
        Matrices.updateTriangle(uplo, alpha, outer(x, x), 1, a);
    }

    @Override
    public void syr2(char order, char uplo, double alpha, INDArray x, INDArray y, INDArray a) {
        Matrices.updateTriangle(uplo, alpha, outer(x, y).addi(outer(y, x)), 1, a);
    }

    @Override
    public void spr(char order, char uplo, double alpha, INDArray x, INDArray a) {
        addToPacked(uplo, outer(x, x).muli(alpha), a);
    }

    @Override
    public void spr2(char order, char uplo, double alpha, INDArray x, INDArray y, INDArray a) {
        addToPacked(uplo, outer(x, y).addi(outer(y, x)).muli(alpha), a);
    }

    @Override
    public void trmv(char order, char uplo, char trans, char diag, INDArray a, INDArray x) {
        gemv(order, 'N', 1, Matrices.op(trans, Matrices.triangular(uplo, diag, a)), x.dup(), 0, x);
    }

    @Override
    public void tbmv(char order, char uplo, char trans, char diag, INDArray a, INDArray x) {
        trmv(order, uplo, trans, diag, ofHalfBand(uplo, a), x);
    }

    @Override
    public void tpmv(char order, char uplo, char trans, char diag, INDArray a, INDArray x) {
        trmv(order, uplo, trans, diag, ofPacked(uplo, a, lengthOf(x)), x);
    }

    @Override
    public void trsv(char order, char uplo, char trans, char diag, INDArray a, INDArray x) {
        x.assign(Matrices.solve(uplo, trans, diag, a, column(x)).reshape(x.shape()));
    }

    @Override
    public void tbsv(char order, char uplo, char trans, char diag, INDArray a, INDArray x) {
        trsv(order, uplo, trans, diag, ofHalfBand(uplo, a), x);
    }

    @Override
    public void tpsv(char order, char uplo, char trans, char diag, INDArray a, INDArray x) {
        trsv(order, uplo, trans, diag, ofPacked(uplo, a, lengthOf(x)), x);
    }
}
