package org.sdops.nd4j.backend;

import java.util.Arrays;
import java.util.function.IntBinaryOperator;
import org.nd4j.linalg.api.blas.params.MMulTranspose;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.executioner.OpExecutionerUtil;
import org.nd4j.linalg.api.ops.impl.reduce.Mmul;
import org.nd4j.linalg.factory.Nd4j;

/** What BLAS's and LAPACK's letters say of a matrix, as dense matrices. */
final class Matrices {
    private Matrices() {}

    /** Whether an argument is that letter, in either case. */
    static boolean is(char argument, char letter) {
        return Character.toUpperCase(argument) == letter;
    }

    /** The matrix, transposed unless the letter is N. */
    static INDArray op(char trans, INDArray a) {
        return is(trans, 'N') ? a : a.transpose();
    }

    /** A copy with zeros outside the triangle U or L. With `skipped` 1, the diagonal is outside it. */
    private static INDArray triangle(char uplo, INDArray a, int skipped) {
        char trans = is(uplo, 'U') ? 'N' : 'T';
        return op(trans, Calls.evaluate("triu", new int[] {skipped}, op(trans, a))[0]);
    }

    /** With the diagonal U, that has ones. */
    static INDArray triangular(char uplo, char diag, INDArray a) {
        return is(diag, 'U')
                ? triangle(uplo, a, 1).addi(Nd4j.eye(a.size(0)).castTo(a.dataType()))
                : triangle(uplo, a, 0);
    }

    static INDArray symmetric(char uplo, INDArray a) {
        return triangle(uplo, a, 0).addi(triangle(uplo, a, 1).transpose());
    }

    /** c becomes alpha a b + beta c. With beta 0, c is not read. */
    static void multiply(double alpha, INDArray a, INDArray b, double beta, INDArray c) {
        Nd4j.exec(new Mmul(a, b, c, alpha, beta, MMulTranspose.allFalse()));
        OpExecutionerUtil.checkForAny(c);
    }

    /** One triangle of c becomes that of alpha x + beta c. */
    static void updateTriangle(char uplo, double alpha, INDArray x, double beta, INDArray c) {
        INDArray sum = beta == 0 ? x.mul(alpha) : x.mul(alpha).addi(c.mul(beta));
        c.assign(triangle(uplo, sum, 0).addi(triangle(is(uplo, 'U') ? 'L' : 'U', c, 1)));
    }

    /** The x with op(a) x = b, for a triangular a. */
    static INDArray solve(char uplo, char trans, char diag, INDArray a, INDArray b) {
        return Nd4j.exec(DynamicCustomOp.builder("triangular_solve")
                .addInputs(a, b)
                .addBooleanArguments(!is(uplo, 'U'), !is(trans, 'N'), is(diag, 'U'))
                .build())[0];
    }

    /** A matrix from stored elements. `placeOf` gives the place of a row's and a column's element, or -1 for a zero. */
    static INDArray unpacked(INDArray elements, int rows, int columns, IntBinaryOperator placeOf) {
        int[] places = new int[Math.multiplyExact(rows, columns)];
        Arrays.setAll(places, k -> placeOf.applyAsInt(k / columns, k % columns) + 1);
        INDArray afterZero = Nd4j.concat(0, Nd4j.zeros(elements.dataType(), 1), Nd4j.toFlattened('f', elements));
        return Calls.evaluate("gather", new int[] {0}, afterZero, Nd4j.createFromArray(places))[0].reshape(
                'c', rows, columns);
    }
}
