package org.sdops.release01;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Map;
import org.sdops.DataType;
import org.sdops.NDArray;
import org.sdops.Variable;

/** This package is a program of release 0.1, and is never edited: if it fails, the library is wrong. */
final class Checks {
    /** Enough for the error bound of every op that is used here, in float64. */
    private static final int ULPS = 4;

    private Checks() {}

    static NDArray vector(double... values) {
        return NDArray.create(values);
    }

    static NDArray matrix() {
        return NDArray.create(new double[] {1, 2, 3, 4, 5, 6}, 2, 3);
    }

    static NDArray evaluate(Variable variable) {
        return variable.graph()
                .prepare(List.of(variable.name()), List.of())
                .run(Map.of())
                .outputs()
                .get(variable.name());
    }

    static void assertHolds(NDArray array, double... expected) {
        double[] actual = array.toDoubleVector();
        assertEquals(expected.length, actual.length);
        for (int i = 0; i < expected.length; i++) {
            assertEquals(expected[i], actual[i], ULPS * Math.ulp(expected[i]), "element " + i);
        }
    }

    static void assertIs(NDArray array, DataType type, long... shape) {
        assertEquals(type, array.dataType());
        assertArrayEquals(shape, array.shape());
    }
}
