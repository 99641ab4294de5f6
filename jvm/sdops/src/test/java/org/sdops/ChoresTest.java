package org.sdops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.sdops.AxisRange.all;
import static org.sdops.AxisRange.at;
import static org.sdops.AxisRange.from;
import static org.sdops.AxisRange.range;
import static org.sdops.Checks.assertHolds;
import static org.sdops.Checks.assertRefused;
import static org.sdops.Checks.vector;

import java.util.List;
import org.junit.jupiter.api.Test;

/** What needs no loop. */
class ChoresTest {
    private final NDArray x = NDArray.create(new double[][] {{1, 2, 3}, {4, 5, 6}});

    @Test
    void matricesGoInAndOut() {
        assertArrayEquals(new double[][] {{1, 4}, {2, 5}, {3, 6}}, x.transpose().toDoubleMatrix());
        assertArrayEquals(
                new float[][] {{1, 0}, {0, 1}}, NDArray.eye(DataType.INT, 2).toFloatMatrix());
        assertArrayEquals(new float[2][0], NDArray.create(new float[2][0]).toFloatMatrix());
        assertArrayEquals(new long[] {0, 0}, NDArray.create(new double[0][]).shape());
        assertHolds(NDArray.linspace(DataType.HALF, 0, 1, 3), 0, 0.5, 1);
        assertRefused("row [1] has 1 values", () -> NDArray.create(new double[][] {{1, 2}, {3}}));
        assertRefused("is no matrix", vector(1)::toDoubleMatrix);
    }

    @Test
    void rangesGiveViews() {
        assertHolds(x.get(at(-1), all().step(-2)), 6, 4);
        assertHolds(x.get(range(0, 9), from(-1)), 3, 6);
        assertEquals(0, x.get(at(1), at(1)).rank());
        x.get(all(), at(0)).assign(0);
        x.reverse().putScalar(0, 7).putScalar(-1, 1, 8);
        assertHolds(x, 0, 8, 3, 0, 5, 7);
        assertEquals(List.of(0.0, 7.0), List.of(x.getDouble(-1, 0), x.getDouble(-1)));
        assertRefused("axis 0 has 2", () -> x.getDouble(-3, 0));
        assertRefused("an index for each axis", x::getDouble);
    }

    @Test
    void masksPickAndPut() {
        assertHolds(x.pick(x.gt(2).logicalAnd(x.neq(5))), 3, 4, 6);
        assertArrayEquals(new double[][] {{4, 5, 6}}, x.pick(x.sum(1).gt(6)).toDoubleMatrix());
        assertEquals(0, x.pick(x.lt(0)).length());
        assertHolds(x.where(x.lt(3), -1), 1, 2, -1, -1, -1, -1);
        assertHolds(x.putWhere(x.gt(4), 0).putWhere(x.lt(2), vector(7, 8, 9)), 7, 2, 3, 4, 8, 9);
        assertRefused("the first extents", () -> x.pick(vector(1, 0, 1)));
    }

    @Test
    void arraysAreComparedWithinATolerance() {
        double infinity = Double.POSITIVE_INFINITY;
        assertTrue(vector(100, 0, infinity).allClose(vector(101, 0.05, infinity), 0.01, 0.1));
        assertFalse(vector(100).allClose(vector(102), 0.01, 0.1));
        assertFalse(vector(1).allClose(vector(infinity), 1, 1));
        assertFalse(vector(Double.NaN).allClose(vector(Double.NaN), 1, 1));
        assertFalse(x.allClose(x.transpose(), 9, 9));
    }

    @Test
    void eachKindOfMethodReachesItsOp() {
        assertHolds(x.huberError(vector(1), 2).get(at(1)), 4, 6, 8);
        assertHolds(x.percentile(50, 1), 2, 5);
        assertHolds(x.block(new long[] {1, 1}, new long[] {1, -1}), 5, 6);
        assertHolds(x.splitInto(NDArray.create(new int[] {2, 1}), 1).get(1), 3, 6);
        assertHolds(x.min().rangeTo(x.max(), x.mean()), 1, 4.5);
        assertHolds(vector(1, 2).meshgrid(List.of(vector(7))).get(1), 7, 7);
        assertHolds(
                vector(2)
                        .adaGradUpdate(List.of(vector(12)), new double[] {3, 0}, 0)
                        .get(0),
                1.5);
        assertRefused("did you mean 'multiply'?", () -> Ops.exec("mul", x, x));
        assertRefused("did you mean 'Pow'?", () -> Ops.exec("pow", x, x));
    }

    @Test
    void sumsAndProductsOfIntegersWiden() {
        NDArray x = NDArray.create(new int[] {2_000_000_000, 2_000_000_001});
        assertEquals(4_000_000_001L, x.sum().getLong());
        assertEquals(4_000_000_002_000_000_000L, x.prod().getLong());
        assertEquals(4_000_000_001L, x.cumsum(0).getLong(1));
        assertEquals(8_000_000_004_000_000_001L, x.matmul(x).getLong());
        assertEquals(DataType.UINT64, x.castTo(DataType.UBYTE).sum().dataType());
        assertEquals(DataType.INT, x.apply("reduce_sum").dataType());
        Variable column = new Graph().constant("", x);
        assertEquals(DataType.LONG, column.matmul(column).dataType());
    }
}
