package org.sdops.release02;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.SdopsException;

/** Streams that release 0.2 wrote. They are never written again. */
class SerialFormsTest {
    private static Object read(String resource) throws IOException, ClassNotFoundException {
        try (ObjectInputStream in = new ObjectInputStream(SerialFormsTest.class.getResourceAsStream(resource))) {
            return in.readObject();
        }
    }

    /** A transposed view of each type, and then a scalar and an empty array. */
    @Test
    void keepsArrays() throws IOException, ClassNotFoundException {
        NDArray[] arrays = (NDArray[]) read("arrays.ser");
        String[] types = "BOOL BYTE SHORT INT LONG UBYTE UINT16 UINT32 UINT64 HALF BFLOAT16 FLOAT DOUBLE".split(" ");
        for (int i = 0; i < types.length; i++) {
            assertEquals(types[i], arrays[i].dataType().name());
            assertArrayEquals(new double[][] {{0, 0}, {1, 0}, {1, 1}}, arrays[i].toDoubleMatrix());
        }
        assertEquals(0.1, arrays[types.length].getDouble());
        assertArrayEquals(new long[] {0, 3}, arrays[types.length + 1].shape());
    }

    /** An ONNX model to which a loss was added. */
    @Test
    void keepsAnImportedGraph() throws IOException, ClassNotFoundException {
        Graph graph = (Graph) read("imported.ser");
        assertEquals(List.of(graph.get("y")), graph.outputs());
        assertEquals(List.of(graph.get("loss")), graph.losses());
        assertArrayEquals(new float[] {1, 0, 1, 1}, graph.get("mask").value().toFloatVector());
        NDArray x = NDArray.create(new float[] {1, 2, 0, -1, 0.5f, -1, 2, 1, -2, 0, 1, 3}, 3, 4);
        NDArray loss = graph.prepare(List.of("loss"), List.of())
                .run(Map.of("x", x))
                .outputs()
                .get("loss");
        assertEquals(3.7670898, loss.getDouble(), 1e-5);
    }

    @Test
    void keepsTheOtherSerializableTypes() throws IOException, ClassNotFoundException {
        Object[] others = (Object[]) read("others.ser");
        assertEquals("stored", ((SdopsException) others[0]).getMessage());
        assertEquals("[CONVERGED, ITERATION_LIMIT, STALLED, CALLBACK]", Arrays.toString((Object[]) others[1]));
        assertEquals("[FLAT_BUFFERS, ONNX, TENSORFLOW]", Arrays.toString((Object[]) others[2]));
    }
}
