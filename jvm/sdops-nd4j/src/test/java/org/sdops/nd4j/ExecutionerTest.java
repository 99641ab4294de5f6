package org.sdops.nd4j;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.api.ops.impl.broadcast.BroadcastAddOp;
import org.nd4j.linalg.api.ops.impl.broadcast.bool.BroadcastLessThan;
import org.nd4j.linalg.api.ops.impl.reduce.bp.PowBp;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarAdd;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.Axpy;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.PowPairwise;
import org.nd4j.linalg.api.ops.impl.updaters.RmsPropUpdater;
import org.nd4j.linalg.factory.Broadcast;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.nd4j.linalg.profiler.OpProfiler;
import org.nd4j.linalg.profiler.ProfilerConfig;
import org.sdops.Sdops;
import org.sdops.nd4j.internal.Family;
import org.sdops.nd4j.internal.Threads;

/** Real ND4J with this executioner, against the same calls with it turned off. */
class ExecutionerTest {
    /** The scalar ops that take the scalar as an attribute, and not as an operand. */
    static final List<Integer> SCALAR_ACTIVATIONS = List.of(35, 36, 39, 40, 41);

    private static int stockDepth;

    static <T> T onStock(Supplier<T> work) {
        long before = SdopsExecutioner.calls();
        stockDepth++;
        SdopsExecutioner.setEnabled(false);
        try {
            T result = work.get();
            assertEquals(before, SdopsExecutioner.calls(), "sdops ran a call that was meant for stock ND4J");
            return result;
        } finally {
            SdopsExecutioner.setEnabled(--stockDepth == 0);
        }
    }

    static boolean isOnStock() {
        return stockDepth > 0;
    }

    private static <T> T onSdops(Supplier<T> work) {
        long before = SdopsExecutioner.calls();
        T result = work.get();
        assertTrue(SdopsExecutioner.calls() > before, "sdops did not get the call");
        return result;
    }

    static double[] valuesOf(INDArray array) {
        return onStock(() -> array.isEmpty()
                ? new double[0]
                : array.castTo(DataType.DOUBLE).dup('c').reshape(-1).toDoubleVector());
    }

    private static void assertSame(INDArray stock, INDArray ours) {
        assertEquals(stock.dataType(), ours.dataType());
        assertArrayEquals(stock.shape(), ours.shape());
        assertEquals(stock.ordering(), ours.ordering());
        double[] expected = valuesOf(stock);
        double[] actual = valuesOf(ours);
        double share = Map.of(DataType.DOUBLE, 1e-13, DataType.FLOAT, 1e-5, DataType.FLOAT16, 4e-3)
                .getOrDefault(stock.dataType(), 0.0);
        for (int i = 0; i < expected.length; i++) {
            assertEquals(expected[i], actual[i], share * (1 + Math.abs(expected[i])), "element " + i);
        }
    }

    /** Positive, with no ties and no whole quotients among the seeds that are used. */
    private static INDArray numbers(DataType type, int seed, long... shape) {
        int length = (int) Arrays.stream(shape).reduce(1, (a, b) -> a * b);
        double[] values = IntStream.range(0, length)
                .mapToDouble(i -> seed == 0 ? 3.125 + i % 5 * 0.75 : 1.0625 + i % 3 * 0.625)
                .toArray();
        return onStock(() -> Nd4j.createFromArray(values).castTo(type).reshape(shape));
    }

    /** Compares the results, and also the operands and the memory around them, on dense arrays and on views. */
    private static void compare(DataType type, BinaryOperator<INDArray> call) {
        for (boolean views : new boolean[] {false, true}) {
            List<INDArray> seen = new ArrayList<>();
            for (boolean stock : new boolean[] {true, false}) {
                INDArray whole = views ? numbers(type, 0, 6, 7) : numbers(type, 0, 3, 4);
                INDArray x = views ? whole.get(NDArrayIndex.interval(1, 4), NDArrayIndex.interval(2, 6)) : whole;
                INDArray y = views ? numbers(type, 1, 4, 3).transpose() : numbers(type, 1, 3, 4);
                seen.addAll(
                        List.of(stock ? onStock(() -> call.apply(x, y)) : onSdops(() -> call.apply(x, y)), whole, y));
            }
            for (int i = 0; i < 3; i++) {
                assertSame(seen.get(i), seen.get(3 + i));
            }
        }
    }

    private static INDArray[] custom(String name, INDArray... inputs) {
        return Nd4j.exec(DynamicCustomOp.builder(name).addInputs(inputs).build());
    }

    @TestFactory
    Stream<DynamicTest> usersCallsAgreeWithStock() {
        List<BinaryOperator<INDArray>> calls = List.of(
                INDArray::add,
                INDArray::subi,
                INDArray::mul,
                INDArray::divi,
                INDArray::rsub,
                INDArray::rdivi,
                INDArray::lt,
                INDArray::neq,
                (x, y) -> x.add(2),
                (x, y) -> x.rsubi(2),
                (x, y) -> x.gt(4),
                (x, y) -> x.assign(3),
                (x, y) -> x.mul(y.getRow(1)),
                (x, y) -> x.addi(y.getScalar(0, 0)),
                (x, y) -> x.addiRowVector(y.getRow(0)),
                (x, y) -> Broadcast.div(x, y.getColumn(2), x, 0),
                (x, y) -> Transforms.pow(x, 2),
                (x, y) -> Transforms.pow(x, 3, false),
                Transforms::pow,
                Transforms::max,
                (x, y) -> Transforms.min(x, 4),
                (x, y) -> Transforms.and(x.gt(4), y.gt(1)),
                (x, y) -> Nd4j.math().pow(x, y),
                (x, y) -> Broadcast.mul(x, y.getRow(0), x, 1),
                (x, y) -> Nd4j.exec(new BroadcastLessThan(x, y.getRow(0), Nd4j.create(DataType.BOOL, 3, 4), 1)));
        return IntStream.range(0, calls.size())
                .boxed()
                .flatMap(i -> Stream.of(DataType.DOUBLE, DataType.FLOAT, DataType.FLOAT16, DataType.INT32)
                        .map(type -> dynamicTest(i + " " + type, () -> compare(type, calls.get(i)))));
    }

    @TestFactory
    Stream<DynamicTest> customOpsAndGradientsAgreeWithStock() {
        Stream<DynamicTest> forward = Stream.of(
                        "add",
                        "subtract",
                        "reversesubtract",
                        "multiply",
                        "divide",
                        "reversedivide",
                        "realdiv",
                        "divide_no_nan",
                        "squaredsubtract",
                        "floordiv",
                        "floormod",
                        "mod",
                        "maximum",
                        "minimum",
                        "Pow",
                        "tf_atan2",
                        "assign",
                        "equals",
                        "not_equals",
                        "less",
                        "less_equal",
                        "greater",
                        "greater_equal",
                        "meshgrid")
                .map(name -> dynamicTest(
                        name,
                        () -> compare(
                                DataType.DOUBLE,
                                (x, y) -> custom(name, "meshgrid".equals(name) ? x.getRow(0) : x, y.getRow(2))[0])));
        Stream<DynamicTest> backward = Stream.of(
                        "add",
                        "subtract",
                        "reversesubtract",
                        "multiply",
                        "divide",
                        "reversedivide",
                        "squaredsubtract",
                        "Pow")
                .flatMap(name -> Stream.of(0, 1)
                        .map(output -> dynamicTest(
                                name + "_bp " + output,
                                () -> compare(
                                        DataType.DOUBLE, (x, y) -> custom(name + "_bp", x, y.getRow(2), y)[output]))));
        return Stream.concat(forward, backward);
    }

    /** This is what shows that the release's numbers are still those that sdops has. */
    @TestFactory
    Stream<DynamicTest> everyLegacyNumberMeansTheSameOp() {
        // Where ND4J cuts operands to integers or stops its series early, sdops is meant to differ.
        Map<Family, List<Integer>> corrected = Map.of(
                Family.SCALAR,
                List.of(16, 19, 27, 28, 29, 30, 47, 48),
                Family.PAIRWISE,
                List.of(21, 17, 27, 28, 29, 30, 39, 40),
                Family.BROADCAST,
                List.of(20, 23, 27, 28, 29, 30, 32, 33));
        return corrected.keySet().stream()
                .flatMap(family -> IntStream.range(0, 64)
                        .filter(family::isInDropIn)
                        // DifferentialTest has these, and Axpy with its factor.
                        .filter(number -> family != Family.SCALAR || !SCALAR_ACTIVATIONS.contains(number))
                        .filter(number -> family != Family.PAIRWISE || number != new Axpy().opNum())
                        .filter(number -> !corrected.get(family).contains(number))
                        .mapToObj(number -> dynamicTest(
                                family + " " + number,
                                () -> compare(DataType.DOUBLE, (x, y) -> numbered(family, number, x, y)))));
    }

    private static INDArray numbered(Family family, int number, INDArray x, INDArray y) {
        return Nd4j.exec(
                switch (family) {
                    case SCALAR ->
                        new ScalarAdd(x, null, x.ulike(), 1.6875) {
                            @Override
                            public int opNum() {
                                return number;
                            }
                        };
                    case PAIRWISE ->
                        new PowPairwise(x, y, x.ulike()) {
                            @Override
                            public int opNum() {
                                return number;
                            }
                        };
                    default ->
                        new BroadcastAddOp(x, y.getRow(0), x.ulike(), 1) {
                            @Override
                            public int opNum() {
                                return number;
                            }
                        };
                });
    }

    @Test
    void outputsKeepNd4jsShapesAndTypes() {
        List<Supplier<INDArray>> calls = List.of(
                () -> custom("add", numbers(DataType.INT32, 0, 3), numbers(DataType.FLOAT, 1, 3))[0],
                () -> custom("add", numbers(DataType.FLOAT, 0, 1, 1), numbers(DataType.FLOAT, 1, 3))[0],
                () -> numbers(DataType.FLOAT, 0, 2, 3).dup('f').add(numbers(DataType.DOUBLE, 1, 2, 3)),
                () -> custom("multiply", Nd4j.create(DataType.FLOAT, 0, 3), numbers(DataType.FLOAT, 1, 3))[0]);
        calls.forEach(call -> assertSame(onStock(call), onSdops(call)));
    }

    @Test
    void sameDiffsGradientsAgreeWithStock() {
        Supplier<Map<String, INDArray>> gradients = () -> {
            SameDiff graph = SameDiff.create();
            SDVariable x = graph.var("x", numbers(DataType.DOUBLE, 0, 3, 4));
            SDVariable y = graph.var("y", numbers(DataType.DOUBLE, 1, 4));
            graph.math()
                    .tanh(graph.math().pow(x, y).div(100))
                    .mul(x.pow(1.5).sub(y))
                    .mmul(graph.transpose(x))
                    .mean()
                    .markAsLoss();
            return graph.calculateGradients(Map.of(), "x", "y");
        };
        Map<String, INDArray> stock = onStock(gradients);
        onSdops(gradients).forEach((name, gradient) -> assertSame(stock.get(name), gradient));
    }

    @Test
    void nd4jsFaultsAreGone() {
        assertArrayEquals(
                new double[] {-4, 0},
                valuesOf(custom("floordiv", Nd4j.createFromArray(-7, 1), Nd4j.createFromArray(2, 0))[0]));
        INDArray zero = Nd4j.zeros(DataType.FLOAT, 1);
        INDArray two = Nd4j.createFromArray(2f);
        assertArrayEquals(
                new double[] {0}, valuesOf(Nd4j.exec(new PowBp(zero, two, two, zero.ulike(), two.ulike()))[1]));
        assertEquals(1, valuesOf(custom("igamma", Nd4j.createFromArray(1.0), Nd4j.createFromArray(20.0))[0])[0], 1e-8);
    }

    @Test
    void otherOpsAndRefusedCallsGoOnToNd4j() {
        INDArray x = numbers(DataType.FLOAT, 0, 2, 3);
        INDArray other = numbers(DataType.FLOAT, 0, 3, 2);
        long before = SdopsExecutioner.calls();
        assertEquals(6.125, x.amaxNumber().doubleValue());
        assertArrayEquals(new long[] {2, 3}, custom("zeros_as", x)[0].shape());
        assertThrows(RuntimeException.class, () -> custom("add", x, other));
        assertEquals(before, SdopsExecutioner.calls());
    }

    @Test
    void nd4jsTypeErrorsStayErrors() {
        INDArray whole = Nd4j.createFromArray(10, 20);
        INDArray wide = Nd4j.createFromArray(1e60, 0.5);
        assertThrows(RuntimeException.class, () -> whole.mul(0.5));
        assertThrows(RuntimeException.class, () -> whole.castTo(DataType.UINT8).div(255.0));
        assertThrows(RuntimeException.class, () -> Transforms.pow(whole, wide));
        assertThrows(RuntimeException.class, () -> wide.fmod(wide.dup()));
    }

    @Test
    void aProductTimesZeroAndFloat16UpdatersAreNd4js() {
        INDArray nan = Nd4j.valueArrayOf(new long[] {2, 2}, Float.NaN);
        List<Supplier<INDArray>> calls =
                List.of(() -> Nd4j.gemm(nan, nan, Nd4j.ones(2, 2).dup('f'), false, false, 0, 1), () -> {
                    INDArray g = Nd4j.createFromArray(1e-4f, 1e-3f).castTo(DataType.FLOAT16);
                    return Nd4j.exec(new RmsPropUpdater(g, g.like(), 0.1, 0.95, 1e-8))[0];
                });
        calls.forEach(call -> assertArrayEquals(valuesOf(onStock(call)), valuesOf(call.get())));
    }

    @Test
    void aCompressedOperandIsUnpackedFirst() {
        INDArray compressed = Nd4j.getCompressor().compress(Nd4j.createFromArray(2f, 3f), "GZIP");
        assertArrayEquals(
                new double[] {1, 2}, valuesOf(Nd4j.createFromArray(5f, 8f).fmodi(compressed)));
    }

    @Test
    void nd4jsLimitOnThreadsHoldsDuringACall() {
        int limit = Nd4j.getEnvironment().maxMasterThreads();
        int processLimit = Sdops.threads();
        Sdops.setThreads(2);
        int own = Sdops.setLocalThreads(3);
        Nd4j.getEnvironment().setMaxMasterThreads(1);
        try {
            assertTrue(Threads.runWithinLimit(() -> Sdops.threads() == 1));
            assertEquals(2, Sdops.threads());
            assertEquals(3, Sdops.setLocalThreads(3));
        } finally {
            Nd4j.getEnvironment().setMaxMasterThreads(limit);
            Sdops.setLocalThreads(own);
            Sdops.setThreads(processLimit);
        }
    }

    @Test
    void nd4jsProfilerSeesARefusedCallOnce() {
        INDArray x = numbers(DataType.FLOAT, 0, 2, 3);
        INDArray other = numbers(DataType.FLOAT, 0, 3, 2);
        DynamicCustomOp unfit =
                DynamicCustomOp.builder("add").addInputs(x, other).addOutputs(x).build();
        Nd4j.getExecutioner()
                .setProfilingConfig(
                        ProfilerConfig.builder().checkElapsedTime(true).build());
        try {
            long before = OpProfiler.getInstance().getInvocationsCount();
            assertThrows(RuntimeException.class, () -> Nd4j.exec(unfit));
            assertEquals(before + 1, OpProfiler.getInstance().getInvocationsCount());
            Nd4j.exec(new PowPairwise(x, other, x.ulike()));
            assertEquals(before + 2, OpProfiler.getInstance().getInvocationsCount());
        } finally {
            Nd4j.getExecutioner().setProfilingConfig(ProfilerConfig.builder().build());
        }
    }

    @Test
    void nd4jsProfilerStillSeesTheCalls() {
        INDArray negative = Nd4j.createFromArray(-1f);
        Nd4j.getExecutioner()
                .setProfilingConfig(ProfilerConfig.builder().checkForNAN(true).build());
        try {
            assertThrows(RuntimeException.class, () -> Transforms.pow(negative, 0.5));
            INDArray zeros = Nd4j.zeros(2, 2);
            assertEquals(
                    Double.NaN, Broadcast.div(zeros, Nd4j.zeros(2), zeros, 1).getDouble(0, 0));
        } finally {
            Nd4j.getExecutioner().setProfilingConfig(ProfilerConfig.builder().build());
        }
    }
}
