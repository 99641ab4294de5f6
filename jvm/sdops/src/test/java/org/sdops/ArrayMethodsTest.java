package org.sdops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.sdops.Checks.assertHolds;
import static org.sdops.Checks.assertRefused;
import static org.sdops.Checks.vector;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The methods that a NumPy user looks for. */
class ArrayMethodsTest {
    @Test
    void copiesNestedArraysOfEachPrimitiveType() {
        Map<DataType, Object[]> nested = Map.of(
                DataType.DOUBLE, new double[][][] {{{1, 0}}, {{0, 1}}},
                DataType.FLOAT, new float[][][] {{{1, 0}}, {{0, 1}}},
                DataType.LONG, new long[][][] {{{1, 0}}, {{0, 1}}},
                DataType.INT, new int[][][] {{{1, 0}}, {{0, 1}}},
                DataType.SHORT, new short[][][] {{{1, 0}}, {{0, 1}}},
                DataType.BYTE, new byte[][][] {{{1, 0}}, {{0, 1}}},
                DataType.BOOL, new boolean[][][] {{{true, false}}, {{false, true}}});
        nested.forEach((type, values) -> {
            NDArray array = NDArray.create(values);
            assertEquals(type, array.dataType());
            assertArrayEquals(new long[] {2, 1, 2}, array.shape());
            assertHolds(array, 1, 0, 0, 1);
        });
        assertArrayEquals(new long[] {2, 0, 0}, NDArray.create(new int[2][0][5]).shape());
        assertRefused("row [1, 0] has 2 values", () -> NDArray.create(new int[][][] {{{1}}, {{2, 3}}}));
        assertRefused("row [0] is null", () -> NDArray.create(new int[2][]));
        assertRefused("String[] does not hold", () -> NDArray.create(new String[] {"1"}));
    }

    @Test
    void passesTextAndListsToOps() {
        NDArray x = NDArray.create(new double[][] {{4, 1}, {2, 3}});
        assertHolds(x.median(), 2.5);
        assertHolds(x.quantile(0.25, 1), 1.75, 2.25);
        assertHolds(x.quantileBy("higher", 0.5, true, 0), 4, 3);
        assertHolds(x.argsort(-1, true), 0, 1, 1, 0);
        assertHolds(x.einsum("ij,kj->ik", List.of(x)), 17, 11, 11, 13);
        assertHolds(x.tensordot(x, new long[] {0}, new long[] {1}), 18, 14, 7, 11);
        assertHolds(x.histogram(2, 0, 4).get(0), 1, 3);
        assertHolds(x.scatterMax(NDArray.create(new int[] {0}), NDArray.scalar(DataType.DOUBLE, 2)), 4, 2, 2, 3);
        assertTrue(x.solve(vector(6, 8)).allClose(vector(1, 2)));
        assertRefused("'é' must be letters", () -> x.einsum("é"));
        assertRefused("singular", () -> x.filledWith(1).inverse());
    }

    @Test
    void printsAlignedColumns() {
        assertEquals(
                "INT[2, 2]\n[[  1, -20],\n [300,   4]]",
                NDArray.create(new int[][] {{1, -20}, {300, 4}}).toString());
    }

    @Test
    void drawsIntegersAndChoices() {
        RandomArrays random = new RandomArrays(1);
        assertHolds(random.integers(-1, 2, DataType.BYTE, 200).unique(), -1, 0, 1);
        assertHolds(random.choice(vector(1, 0, 5), 2, false).sort(), 0, 2);
    }
}
