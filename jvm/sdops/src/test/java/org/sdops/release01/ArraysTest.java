package org.sdops.release01;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.sdops.release01.Checks.assertHolds;
import static org.sdops.release01.Checks.assertIs;
import static org.sdops.release01.Checks.matrix;
import static org.sdops.release01.Checks.vector;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.sdops.DataType;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.Resource;
import org.sdops.Scope;
import org.sdops.Sdops;
import org.sdops.SdopsException;

/** Making, reading, viewing and freeing arrays. */
class ArraysTest {
    @Test
    void copiesFromEachPrimitive() {
        Map<DataType, NDArray> made = Map.of(
                DataType.DOUBLE, NDArray.create(new double[] {1, 0}, 2, 1),
                DataType.FLOAT, NDArray.create(new float[] {1, 0}, 2, 1),
                DataType.LONG, NDArray.create(new long[] {1, 0}, 2, 1),
                DataType.INT, NDArray.create(new int[] {1, 0}, 2, 1),
                DataType.SHORT, NDArray.create(new short[] {1, 0}, 2, 1),
                DataType.BYTE, NDArray.create(new byte[] {1, 0}, 2, 1),
                DataType.BOOL, NDArray.create(new boolean[] {true, false}, 2, 1));
        made.forEach((type, array) -> {
            assertIs(array, type, 2, 1);
            assertArrayEquals(new double[] {1, 0}, array.toDoubleVector());
            assertArrayEquals(new float[] {1, 0}, array.toFloatVector());
            assertArrayEquals(new long[] {1, 0}, array.toLongVector());
            assertArrayEquals(new int[] {1, 0}, array.toIntVector());
            assertArrayEquals(new boolean[] {true, false}, array.toBooleanVector());
        });
    }

    @Test
    void hasEachTypeInItsPlace() {
        DataType[] types = {
            DataType.BOOL,
            DataType.BYTE,
            DataType.SHORT,
            DataType.INT,
            DataType.LONG,
            DataType.UBYTE,
            DataType.UINT16,
            DataType.UINT32,
            DataType.UINT64,
            DataType.HALF,
            DataType.BFLOAT16,
            DataType.FLOAT,
            DataType.DOUBLE
        };
        int[] widths = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8};
        for (int i = 0; i < types.length; i++) {
            assertSame(types[i], DataType.values()[i]);
            assertEquals(widths[i], types[i].width());
            assertEquals(i >= 9, types[i].isFloat());
            assertHolds(NDArray.zeros(types[i], 2), 0, 0);
            assertHolds(NDArray.ones(types[i], 1, 2), 1, 1);
            assertIs(NDArray.scalar(types[i], 1), types[i]);
        }
        assertSame(DataType.HALF, DataType.valueOf("HALF"));
    }

    @Test
    void borrowsDirectBuffers() {
        ByteBuffer bytes = ByteBuffer.allocateDirect(8).order(ByteOrder.nativeOrder());
        NDArray floats = NDArray.wrap(bytes.asFloatBuffer(), 1, 2);
        NDArray bits = NDArray.wrap(bytes, DataType.UINT32);
        bytes.putFloat(4, 1);
        assertIs(floats, DataType.FLOAT, 1, 2);
        assertHolds(floats, 0, 1);
        assertHolds(bits, 0, 0x3f800000);
    }

    @Test
    void sharesElementsWithItsViews() {
        NDArray x = matrix();
        assertEquals(2, x.rank());
        assertEquals(6, x.length());
        assertEquals(3, x.size(-1));
        assertArrayEquals(new long[] {3, 1}, x.stride());
        NDArray copy = x.dup();
        NDArray reversed = x.slice(1, 2, 2, -1);
        NDArray permuted = x.permute(1, 0);
        NDArray reshaped = x.reshape(-1, 2);
        NDArray stretched = x.slice(0, 0, 1, 1).broadcast(2, 3);
        NDArray onHost = x.toHost();

        assertSame(x, x.putScalar(new long[] {0, 1}, 9));
        assertHolds(copy, 1, 2, 3, 4, 5, 6);
        assertHolds(reversed, 3, 9, 6, 5);
        assertHolds(permuted, 1, 4, 9, 5, 3, 6);
        assertHolds(stretched, 1, 9, 3, 1, 9, 3);
        assertIs(reshaped, DataType.DOUBLE, 3, 2);
        assertEquals(9, reshaped.getDouble(0, 1));
        assertEquals(9, onHost.getLong(1));
        assertEquals(9, x.transpose().getLong(1, 0));
        assertTrue(x.toString().contains("9"));
    }

    @Test
    void knowsItsDeviceAndThreads() {
        assertEquals(-1, matrix().device());
        assertThrows(SdopsException.class, () -> matrix().toDevice(Sdops.deviceCount()));
        int before = Sdops.threads();
        Sdops.setThreads(1);
        assertEquals(1, Sdops.threads());
        Sdops.setThreads(before);
    }

    @Test
    void isFreedByCloseOrByItsScope() {
        Resource dropped;
        NDArray kept;
        try (Scope scope = Scope.open()) {
            dropped = new Graph();
            kept = scope.keep(matrix().slice(0, 1, 1, 1));
        }
        assertTrue(dropped.isClosed());
        assertHolds(kept, 4, 5, 6);
        assertFalse(kept.isClosed());
        kept.close();
        kept.close();
        assertThrows(IllegalStateException.class, kept::dup);
    }

    @Test
    void recordsGradients() {
        NDArray w = vector(1, 2, 3).requireGradient();
        NDArray loss = w.square().mul(matrix()).sum();
        assertTrue(loss.isTracked());
        assertFalse(loss.detach().isTracked());
        assertEquals(114, loss.getDouble());
        loss.backward();
        assertHolds(w.detach().subi(w.gradient()), -9, -26, -51);
    }

    @Test
    void refusesWithAnIllegalArgument() {
        IllegalArgumentException refusal = assertThrows(SdopsException.class, () -> matrix().add(vector(1, 2)));
        assertFalse(refusal.getMessage().isEmpty());
        assertEquals("mine", new SdopsException("mine").getMessage());
    }
}
