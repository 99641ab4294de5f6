package org.sdops.nd4j.backend;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.function.Consumer;
import java.util.function.IntBinaryOperator;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.blas.Lapack;
import org.nd4j.linalg.api.blas.Level2;
import org.nd4j.linalg.api.blas.Level3;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.shape.CreateView;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Calls for which stock is no oracle give what their definitions say. */
class DefinitionsTest {
    private static final int SIZE = 4;

    private final Operands given = new Operands(DataType.DOUBLE, Operands.Layout.C);
    private final Level2 two = Nd4j.getBlasWrapper().level2();
    private final Level3 three = Nd4j.getBlasWrapper().level3();

    private static void assertNear(INDArray expected, INDArray actual) {
        assertArrayEquals(
                Nd4j.toFlattened(expected).toDoubleVector(),
                Nd4j.toFlattened(actual).toDoubleVector(),
                1e-9);
    }

    private static INDArray matrixOf(int rows, int columns, ToDoubleBiFunction<Integer, Integer> element) {
        return Nd4j.createFromArray(IntStream.range(0, rows * columns)
                        .mapToDouble(k -> element.applyAsDouble(k / columns, k % columns))
                        .toArray())
                .reshape(rows, columns);
    }

    /** BLAS's band of a square matrix. The corners that it leaves unused hold NaN. */
    private static INDArray bandOf(INDArray a, int below, int above) {
        return matrixOf(
                below + above + 1,
                SIZE,
                (row, j) ->
                        row + j - above >= 0 && row + j - above < SIZE ? a.getDouble(row + j - above, j) : Double.NaN);
    }

    private static INDArray changed(INDArray array, Consumer<INDArray> change) {
        INDArray copy = array.dup();
        change.accept(copy);
        return copy;
    }

    @ParameterizedTest
    @CsvSource({"U,N,N", "U,T,N", "L,N,N", "L,T,U", "U,N,U"})
    void triangularProductsAndSolutions(char uplo, char trans, char diag) {
        INDArray a = given.of("+[4,4]");
        IntBinaryOperator depth = (i, j) -> uplo == 'U' ? j - i : i - j;
        INDArray triangle = matrixOf(
                SIZE,
                SIZE,
                (i, j) -> depth.applyAsInt(i, j) < 0 ? 0 : i.equals(j) && diag == 'U' ? 1 : a.getDouble(i, j));
        INDArray t = trans == 'N' ? triangle : triangle.transpose();
        INDArray band = bandOf(a, uplo == 'U' ? 0 : SIZE - 1, uplo == 'U' ? SIZE - 1 : 0);
        INDArray packed = Nd4j.createFromArray(IntStream.range(0, SIZE * SIZE)
                .filter(k -> depth.applyAsInt(k % SIZE, k / SIZE) >= 0)
                .mapToDouble(k -> a.getDouble(k % SIZE, k / SIZE))
                .toArray());
        INDArray x = given.of("[4,1]");
        INDArray y = t.mmul(x);
        assertNear(y, changed(x, v -> two.trmv('f', uplo, trans, diag, a, v)));
        assertNear(y, changed(x, v -> two.tbmv('f', uplo, trans, diag, band, v)));
        assertNear(y, changed(x, v -> two.tpmv('f', uplo, trans, diag, packed, v)));
        assertNear(x, changed(y, v -> two.trsv('f', uplo, trans, diag, a, v)));
        assertNear(x, changed(y, v -> two.tbsv('f', uplo, trans, diag, band, v)));
        assertNear(x, changed(y, v -> two.tpsv('f', uplo, trans, diag, packed, v)));
        for (char side : new char[] {'L', 'R'}) {
            INDArray b = given.of(side == 'L' ? "[4,3]" : "[3,4]");
            INDArray c = (side == 'L' ? t.mmul(b) : b.mmul(t)).muli(2);
            assertNear(c, changed(b, m -> three.trmm('f', side, uplo, trans, diag, 2, a, m, m)));
            assertNear(b, changed(c, m -> three.trsm('f', side, uplo, trans, diag, 0.5, a, m)));
        }
    }

    @Test
    void bandedProducts() {
        INDArray a = given.of("s[4,4]");
        INDArray x = given.of("[4,1]");
        INDArray general = matrixOf(SIZE, SIZE, (i, j) -> i - j > 1 || j - i > 2 ? 0 : a.getDouble(i, j));
        assertNear(
                general.transpose().mmul(x).muli(2).addi(x),
                changed(x, y -> two.gbmv('f', 'T', 1, 2, 2, bandOf(a, 1, 2), x, 1, y)));
        INDArray symmetric = matrixOf(SIZE, SIZE, (i, j) -> Math.abs(i - j) > 1 ? 0 : a.getDouble(i, j));
        assertNear(symmetric.mmul(x), changed(x, y -> two.sbmv('f', 'L', 1, bandOf(a, 1, 0), x, 0, y)));
    }

    @Test
    void getriInvertsWhatGetrfFactored() {
        INDArray a = given.of("[4,4]");
        Lapack lapack = Nd4j.getBlasWrapper().lapack();
        INDArray inverse = changed(
                a, m -> lapack.getri(SIZE, m, SIZE, lapack.getrf(m).data().asInt(), null, 0, 0));
        assertNear(Nd4j.eye(SIZE), a.mmul(inverse));
    }

    @Test
    void stabilizeBoundsTheProductWithItsFactor() {
        double most = 3.79297773665 / 2;
        INDArray bounded = Transforms.stabilize(Nd4j.createFromArray(-100.0, 1, 100), 2);
        assertArrayEquals(new double[] {-most, 1, most}, bounded.toDoubleVector(), 1e-4);
    }

    @Test
    void setShapeReshapes() {
        INDArray x = given.of("[3,4]");
        assertEquals(x.reshape(2, 6), Calls.evaluate("set_shape", new int[0], x, Nd4j.createFromArray(2L, 6L))[0]);
    }

    @Test
    void createViewGivesWhatTheIndicesPick() {
        INDArray x = given.of("[3,4]");
        SameDiff graph = SameDiff.create();
        SDVariable view = graph.createView(
                graph.var(x), CreateView.createPoint(graph, 1), CreateView.createInterval(graph, 1, 3, 1, 0));
        assertEquals(x.get(NDArrayIndex.point(1), NDArrayIndex.interval(1, 3)), view.eval());
    }
}
