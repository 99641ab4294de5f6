package org.sdops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.sdops.Checks.assertHolds;
import static org.sdops.Checks.assertRefused;
import static org.sdops.Checks.vector;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class NDArrayTest {
    private final NDArray matrix = NDArray.create(new float[] {1, 2, 3, 4, 5, 6}, 2, 3);

    static Object serialised(Object value) throws IOException, ClassNotFoundException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        }
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    @Test
    void isCreatedFromEachKindOfJavaArray() {
        Map<DataType, NDArray> arrays = Map.of(
                DataType.DOUBLE,
                NDArray.create(new double[] {0, 1}),
                DataType.FLOAT,
                NDArray.create(new float[] {0, 1}),
                DataType.LONG,
                NDArray.create(new long[] {0, 1}),
                DataType.INT,
                NDArray.create(new int[] {0, 1}),
                DataType.SHORT,
                NDArray.create(new short[] {0, 1}),
                DataType.BYTE,
                NDArray.create(new byte[] {0, 1}),
                DataType.BOOL,
                NDArray.create(new boolean[] {false, true}));
        arrays.forEach((type, array) -> {
            assertEquals(type, array.dataType());
            assertArrayEquals(new long[] {2}, array.shape());
            assertArrayEquals(new boolean[] {false, true}, array.toBooleanVector());
            assertArrayEquals(new float[] {0, 1}, array.toFloatVector());
            assertArrayEquals(new int[] {0, 1}, array.toIntVector());
        });
        assertEquals(
                Long.MAX_VALUE - 1,
                NDArray.create(new long[] {Long.MAX_VALUE}).sub(1).getLong());
        assertHolds(NDArray.create(new double[0], 0, 3).add(1));
    }

    @ParameterizedTest
    @EnumSource(DataType.class)
    void keepsItsTypeBesideANumberAndThroughSerialisation(DataType type) throws Exception {
        NDArray ones = NDArray.ones(type, 2, 3);
        assertEquals(type == DataType.BOOL ? DataType.LONG : type, ones.mul(1).dataType());
        assertEquals(type.isFloat() ? type : DataType.DOUBLE, ones.mul(0.5).dataType());
        for (NDArray array :
                List.of(matrix.castTo(type).transpose(), NDArray.scalar(type, 1), NDArray.zeros(type, 2, 0))) {
            NDArray copy = (NDArray) serialised(array);
            assertEquals(type, copy.dataType());
            assertArrayEquals(array.shape(), copy.shape());
            assertHolds(copy, array.toDoubleVector());
        }
    }

    private record Method(
            BinaryOperator<NDArray> plain, BinaryOperator<NDArray> inPlace, DoubleBinaryOperator oracle) {}

    @Test
    void arithmeticAgreesWithJavasOnBroadcastViews() {
        List<Method> methods = List.of(
                new Method(NDArray::add, NDArray::addi, (a, b) -> a + b),
                new Method(NDArray::sub, NDArray::subi, (a, b) -> a - b),
                new Method(NDArray::mul, NDArray::muli, (a, b) -> a * b),
                new Method(NDArray::div, NDArray::divi, (a, b) -> a / b),
                new Method(NDArray::rsub, NDArray::rsubi, (a, b) -> b - a),
                new Method(NDArray::rdiv, NDArray::rdivi, (a, b) -> b / a),
                new Method(NDArray::pow, NDArray::powi, StrictMath::pow),
                new Method(NDArray::maximum, null, Math::max),
                new Method(NDArray::minimum, null, Math::min),
                new Method(NDArray::lt, null, (a, b) -> a < b ? 1 : 0),
                new Method(NDArray::lte, null, (a, b) -> a <= b ? 1 : 0),
                new Method(NDArray::gt, null, (a, b) -> a > b ? 1 : 0),
                new Method(NDArray::gte, null, (a, b) -> a >= b ? 1 : 0),
                new Method(NDArray::eq, null, (a, b) -> a == b ? 1 : 0),
                new Method(NDArray::neq, null, (a, b) -> a != b ? 1 : 0));
        Random random = new Random(1);
        for (int round = 0; round < 300; round++) {
            Method method = methods.get(round % methods.size());
            int rows = random.nextInt(1, 9);
            int columns = random.nextInt(1, 70);
            double[] a =
                    random.ints(rows * columns, 1, 12).mapToDouble(n -> n / 4.0).toArray();
            double[] b = random.ints(columns, 1, 12).mapToDouble(n -> n / 4.0).toArray();
            NDArray x = NDArray.create(a, columns, rows).transpose();
            NDArray y = NDArray.create(b).slice(0, columns - 1, columns, -1);
            double[] z = method.plain.apply(x, y).toDoubleVector();
            for (int i = 0; i < z.length; i++) {
                double expected =
                        method.oracle.applyAsDouble(a[i % columns * rows + i / columns], b[columns - 1 - i % columns]);
                assertEquals(expected, z[i], Math.ulp(expected));
            }
            if (method.inPlace != null) {
                assertSame(x, method.inPlace.apply(x, y));
                assertHolds(x, z);
            }
        }
    }

    @Test
    void viewsShareElementsAndOutliveTheirSource() {
        NDArray column = matrix.slice(1, 1, 1, 1);
        column.muli(10);
        matrix.putScalar(new long[] {1, 2}, -1);
        assertHolds(matrix.permute(1, 0).reshape(6), 1, 4, 20, 50, 3, -1);
        assertArrayEquals(new long[] {0, 3, 1}, matrix.broadcast(4, 2, 3).stride());
        assertEquals(50, matrix.getDouble(1, 1));
        assertEquals(3, matrix.size(-1));
        assertHolds(matrix.sum(0), 5, 70, 2);
        assertArrayEquals(new long[] {2, 1}, matrix.mean(true, 1).shape());
        matrix.dup().assign(0);
        matrix.close();
        assertHolds(column, 20, 50);
    }

    @Test
    void wrapsADirectBufferWithNoCopyAndKeepsItAlive() {
        FloatBuffer buffer = ByteBuffer.allocateDirect(20)
                .order(ByteOrder.nativeOrder())
                .asFloatBuffer()
                .put(new float[] {9, 1, 2, 3, 4});
        NDArray wrapped = NDArray.wrap(buffer.position(1), 2, 2).powi(2);
        assertEquals(9, buffer.get(0));
        assertEquals(16, buffer.get(4));
        buffer.put(1, 7);
        NDArray view = wrapped.transpose();
        wrapped.close();
        buffer = null;
        System.gc();
        assertHolds(view, 7, 9, 4, 16);
        assertHolds(
                NDArray.wrap(
                        ByteBuffer.allocateDirect(4)
                                .order(ByteOrder.nativeOrder())
                                .putShort(2, (short) 0x3c00),
                        DataType.HALF),
                0,
                1);
        assertHolds(NDArray.wrap(ByteBuffer.allocateDirect(0)));
        assertArrayEquals(
                new boolean[] {true},
                NDArray.wrap(ByteBuffer.allocateDirect(1).put(0, (byte) 2), DataType.BOOL)
                        .toBooleanVector());
    }

    @Test
    void takesNd4jsShorthands() {
        assertArrayEquals(new long[] {3, 2}, matrix.reshape(-1, 2).shape());
        assertRefused("only one of the extents [-1,-1] may be -1", () -> matrix.reshape(-1, -1));
        assertThrows(SdopsException.class, () -> matrix.reshape(-1, 4));
        assertEquals(5, matrix.transpose().getDouble(3));
        assertRefused("has no element [6]", () -> matrix.getDouble(6));
    }

    @Test
    void sharesItsMethodsWithVariables() {
        NDArray x = NDArray.create(new double[] {1, -2, 3, 6, 5, -4}, 2, 3);
        Graph graph = new Graph();
        List<Variable> variables = results(graph.constant("x", x));
        List<NDArray> arrays = results(x);
        double[][] expected = {
            {4}, {1, -1, 3, 6, 5, -2}, {3, 6}, {2, 0}, {3, 1, -4, 6}, {1, 6, 3, -4}, {6}, {1, 1}, {1}, {-2, -4}
        };
        for (int i = 0; i < expected.length; i++) {
            String name = variables.get(i).name();
            NDArray computed = graph.prepare(List.of(name), List.of())
                    .run(Map.of())
                    .outputs()
                    .get(name);
            assertArrayEquals(expected[i], arrays.get(i).toDoubleVector(), 1e-15, name);
            assertArrayEquals(expected[i], computed.toDoubleVector(), 1e-15, name);
        }
        arrays.get(4).assign(0);
        assertArrayEquals(new double[] {0, -2, 0, 0, 5, 0}, x.toDoubleVector(), "a slice is a view");
    }

    private static <T extends Operand<T>> List<T> results(T x) {
        long[] begin = {0, -1};
        long[] end = {2, -4};
        return List.of(
                x.gt(0).sum(),
                x.leakyRelu(0.5),
                x.max(1),
                x.argMax(-1),
                x.stridedSlice(begin, end, new long[] {1, -2}),
                x.transpose().stridedSlice(new long[] {0}, new long[] {3}, new long[] {2}),
                x.concat(0, List.of(x.neg())).reshape(-1).max(),
                x.softmax().sum(1),
                x.mul(99).tanh().max(),
                x.permute(1, 0).broadcastTo(4, 3, 2).neg().max(0, 1).neg());
    }

    @Test
    void keepsEveryDigitOfAWholeNumber() {
        long odd = (1L << 53) + 1;
        assertEquals(odd, NDArray.scalar(DataType.LONG, BigInteger.valueOf(odd)).getLong());
        assertEquals(odd, NDArray.scalar(DataType.LONG, new AtomicLong(odd)).getLong());
        assertEquals(
                -2,
                NDArray.scalar(DataType.UINT64, new BigInteger("18446744073709551614"))
                        .getLong());
        assertHolds(NDArray.scalar(DataType.DOUBLE, BigInteger.TWO.pow(70)), 0x1p70);
    }

    @Test
    void scalesHalvesByANumberBeyondTheirRange() {
        NDArray half = NDArray.scalar(DataType.HALF, 0.01);
        for (NDArray x : List.of(half, half.reshape(1))) {
            assertEquals(DataType.HALF, x.mul(1e5).dataType());
            assertHolds(x.mul(1e5), 1000);
            assertHolds(x.eq(0.01), 1);
            assertEquals(DataType.HALF, new Graph().variable("x", x).mul(1e5).dataType());
        }
        assertHolds(half.muli(1e5), 1000);
    }

    @Test
    void readsWellAsText() {
        assertEquals("FLOAT[2, 3]\n[[1.0, 2.0, 3.0],\n [4.0, 5.0, 6.0]]", matrix.toString());
        assertEquals("BOOL[] true", NDArray.scalar(DataType.BOOL, 1).toString());
        assertEquals(
                "UINT64[1] [18446744073709551615]",
                NDArray.create(new long[] {-1}).castTo(DataType.UINT64).toString());
        assertEquals(
                "INT[1000] [1, 1, 1, ..., 1, 1, 1]",
                NDArray.ones(DataType.INT, 1000).toString());
        assertEquals("INT[2, 0] []", NDArray.ones(DataType.INT, 2, 0).toString());
        assertTrue(vector(1)
                        .broadcast(9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9)
                        .toString()
                        .length()
                < 20_000);
    }

    @Test
    void runsAnyOpByName() {
        NDArray[] grid = Ops.exec("meshgrid", vector(1, 2), vector(3, 4, 5));
        assertHolds(grid[1], 3, 3, 4, 4, 5, 5);
        assertHolds(Ops.exec("percentile", Arguments.NONE.withT(50).withI(1), matrix)[0], 2, 5);
        NDArray[] gradients = Ops.exec("multiply_bp", Arguments.NONE.withB(false, true), matrix, vector(1), matrix);
        assertNull(gradients[0]);
        assertHolds(gradients[1], 91);
        assertTrue(Ops.names().containsAll(List.of("Pow", "Pow_bp", "igamma", "Sub")));
    }

    @Test
    void everyRefusalIsAnExceptionThatNamesTheCause() {
        assertRefused(
                "Pow(float32[2,3], float64[2]): shapes [2,3] and [2] do not broadcast", () -> matrix.pow(vector(1, 2)));
        assertRefused("must have shape [2,3]", () -> vector(1, 2, 3).addi(matrix));
        assertRefused("overlaps itself", () -> vector(1).broadcast(4).addi(1));
        assertRefused("unknown op 'tänh'", () -> Ops.exec("tänh", matrix));
        assertRefused("takes 2 inputs", () -> Ops.exec("add"));
        assertRefused("input 1", () -> Ops.exec("add", matrix, null));
        assertRefused(
                "inputs must be from 0 to 1024", () -> Ops.exec("add", Arguments.NONE, new NDArray[2000], matrix));
        assertRefused("the shape [2, 2] does not fit 3 values", () -> NDArray.create(new int[3], 2, 2));
        assertRefused("negative extent", () -> NDArray.create(new int[4], -2, -2));
        assertRefused("rank 33", () -> NDArray.zeros(DataType.INT, new long[33]));
        assertRefused("out of memory", () -> NDArray.zeros(DataType.BYTE, 1L << 60));
        assertRefused(
                "a Java array holds at most",
                () -> vector(1).broadcast(1L << 32).toDoubleVector());
        assertRefused("axis 1 has 3", () -> matrix.getDouble(0, 3));
        assertRefused("has no element [0, 0, 0]", () -> matrix.getDouble(0, 0, 0));
        assertRefused("axis 2 is out of range", () -> matrix.size(2));
        assertRefused("only a direct buffer", () -> NDArray.wrap(FloatBuffer.allocate(1)));
        assertRefused(
                "only a direct buffer",
                () -> NDArray.wrap(ByteBuffer.allocateDirect(1).asReadOnlyBuffer()));
        assertRefused(
                "native byte order",
                () -> NDArray.wrap(ByteBuffer.allocateDirect(4).asIntBuffer()));
        assertRefused("does not fit 4 values", () -> NDArray.wrap(ByteBuffer.allocateDirect(4), 5));
        assertRefused("thread count", () -> Sdops.setThreads(0));
        assertHolds(matrix, 1, 2, 3, 4, 5, 6);
    }

    @Test
    void goesToAGpuOrSaysWhyNot() {
        assertEquals(-1, matrix.toHost().device());
        if (Sdops.deviceCount() == 0) {
            assertRefused("CUDA", () -> matrix.toDevice(0));
            return;
        }
        NDArray squares = matrix.toDevice(0).pow(2);
        assertEquals(0, squares.device());
        assertHolds(squares.toHost(), 1, 4, 9, 16, 25, 36);
    }
}
