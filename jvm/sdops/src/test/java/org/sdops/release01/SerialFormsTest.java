package org.sdops.release01;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.sdops.release01.Checks.assertHolds;
import static org.sdops.release01.Checks.assertIs;
import static org.sdops.release01.Checks.matrix;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.sdops.DataType;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.PreparedGraph;
import org.sdops.SdopsException;
import org.sdops.Variable;

/** Streams that release 0.1 wrote. Each is checked as it is read, and again after this release has written it. */
class SerialFormsTest {
    private static List<Object> versionsOf(String resource) throws IOException, ClassNotFoundException {
        Object stored = read(SerialFormsTest.class.getResourceAsStream(resource));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(stored);
        }
        return List.of(stored, read(new ByteArrayInputStream(bytes.toByteArray())));
    }

    private static Object read(InputStream bytes) throws IOException, ClassNotFoundException {
        try (ObjectInputStream in = new ObjectInputStream(bytes)) {
            return in.readObject();
        }
    }

    /** A map from each type to a [2,2] array of it, which was cast from these values. */
    @Test
    void keepsEveryType() throws IOException, ClassNotFoundException {
        double[] floats = {-0.0, 1.5, Double.NEGATIVE_INFINITY, Double.NaN};
        Map<DataType, long[]> integers = Map.of(
                DataType.BOOL, new long[] {0, 1, 0, 1},
                DataType.BYTE, new long[] {Byte.MIN_VALUE, 1, 0, Byte.MAX_VALUE},
                DataType.SHORT, new long[] {Short.MIN_VALUE, 1, 0, Short.MAX_VALUE},
                DataType.INT, new long[] {Integer.MIN_VALUE, 1, 0, Integer.MAX_VALUE},
                DataType.LONG, new long[] {Long.MIN_VALUE, 1, 0, Long.MAX_VALUE},
                DataType.UBYTE, new long[] {0, 1, 0, 0xff},
                DataType.UINT16, new long[] {0, 1, 0, 0xffff},
                DataType.UINT32, new long[] {0, 1, 0, 0xffffffffL},
                DataType.UINT64, new long[] {0, 1, 0, -1});
        for (Object version : versionsOf("types.ser")) {
            Map<?, ?> arrays = (Map<?, ?>) version;
            assertEquals(13, arrays.size());
            arrays.forEach((key, value) -> {
                DataType type = (DataType) key;
                NDArray array = (NDArray) value;
                assertIs(array, type, 2, 2);
                if (type.isFloat()) {
                    assertArrayEquals(floats, array.toDoubleVector());
                } else {
                    assertArrayEquals(integers.get(type), array.toLongVector());
                }
            });
        }
    }

    /** A transposed view, a scalar, an empty array, and one that was tracked. */
    @Test
    void keepsEveryShape() throws IOException, ClassNotFoundException {
        for (Object version : versionsOf("shapes.ser")) {
            NDArray[] arrays = (NDArray[]) version;
            assertIs(arrays[0], DataType.DOUBLE, 3, 2);
            assertHolds(arrays[0], 1, 4, 2, 5, 3, 6);
            assertIs(arrays[1], DataType.FLOAT);
            assertHolds(arrays[1], 2.5);
            assertIs(arrays[2], DataType.INT, 0, 3);
            assertHolds(arrays[3], 7, 8);
            assertFalse(arrays[3].isTracked());
        }
    }

    /** Its loss is the sum of (x * w + b)^2, for an x of shape [-1,3]. */
    @Test
    void keepsAGraph() throws IOException, ClassNotFoundException {
        for (Object version : versionsOf("graph.ser")) {
            Graph graph = (Graph) version;
            assertEquals(List.of(graph.get("loss")), graph.losses());
            assertEquals(
                    List.of(Variable.Type.PLACEHOLDER, Variable.Type.VARIABLE, Variable.Type.CONSTANT),
                    List.of(
                            graph.get("x").type(),
                            graph.get("w").type(),
                            graph.get("b").type()));
            assertHolds(graph.get("w").value(), 1, 0, -1);
            assertHolds(graph.get("b").value(), 2);
            PreparedGraph.Results results =
                    graph.prepare(List.of("z", "loss"), List.of("w")).run(Map.of("x", matrix()));
            assertHolds(results.outputs().get("z"), 3, 2, -1, 6, 2, -4);
            assertHolds(results.outputs().get("loss"), 70);
            assertHolds(results.gradients().get("w"), 54, 28, -54);
        }
    }

    @Test
    void keepsTheOtherSerializableTypes() throws IOException, ClassNotFoundException {
        for (Object version : versionsOf("others.ser")) {
            Object[] others = (Object[]) version;
            assertEquals("stored", ((SdopsException) others[0]).getMessage());
            assertArrayEquals(
                    new Variable.Type[] {
                        Variable.Type.VARIABLE, Variable.Type.CONSTANT, Variable.Type.ARRAY, Variable.Type.PLACEHOLDER
                    },
                    (Variable.Type[]) others[1]);
        }
    }
}
