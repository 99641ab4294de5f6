package org.sdops.nd4j;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.sdops.nd4j.ExecutionerTest.onStock;
import static org.sdops.nd4j.ExecutionerTest.valuesOf;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.DynamicTest;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.sdops.nd4j.internal.Profile;

/** One run of a differential test. It deals out seeded arrays, and keeps all the memory around them. */
final class Trial {
    private static final int SEEDS = 8;

    private final Random random;
    private final DataType type;
    private final List<INDArray> seen = new ArrayList<>();

    private int checkedCalls;

    private Trial(int seed) {
        random = new Random(seed * 7919L);
        type = seed % 2 == 0 ? DataType.DOUBLE : DataType.FLOAT;
    }

    /**
     * Runs the program on stock ND4J and on sdops, and compares all that they leave. The program makes each call under
     * test through {@link #taken} or {@link #declined}.
     */
    static DynamicTest of(String name, Function<Trial, List<INDArray>> program) {
        return DynamicTest.dynamicTest(name, () -> assertAll(name, () -> compare(program)));
    }

    private static void compare(Function<Trial, List<INDArray>> program) {
        for (int seed = 0; seed < SEEDS; seed++) {
            Trial stock = new Trial(seed);
            Trial ours = new Trial(seed);
            boolean inWorkspace = seed >= SEEDS - 2;
            onStock(() -> stock.run(program, inWorkspace));
            ours.run(program, inWorkspace);
            assertTrue(ours.checkedCalls > 0, "the program has no call under test");
            assertEquals(stock.seen.size(), ours.seen.size());
            for (int k = 0; k < stock.seen.size(); k++) {
                assertClose(stock.seen.get(k), ours.seen.get(k), "seed " + seed + ", array " + k);
            }
        }
    }

    @SuppressWarnings("try")
    private Trial run(Function<Trial, List<INDArray>> program, boolean inWorkspace) {
        try (MemoryWorkspace scope = inWorkspace ? Nd4j.getWorkspaceManager().getAndActivateWorkspace("trial") : null) {
            seen.addAll(program.apply(this));
            seen.replaceAll(array -> onStock(array::detach));
        }
        return this;
    }

    private static void assertClose(INDArray stock, INDArray ours, String what) {
        assertEquals(stock.dataType(), ours.dataType(), what);
        assertArrayEquals(stock.shape(), ours.shape(), what);
        assertEquals(stock.ordering(), ours.ordering(), what);
        double[] expected = valuesOf(stock);
        double[] actual = valuesOf(ours);
        // ND4J has float32 constants even in its float64 kernels.
        double share = stock.dataType() == DataType.DOUBLE ? 2e-6 : stock.dataType() == DataType.FLOAT ? 5e-5 : 0;
        for (int i = 0; i < expected.length; i++) {
            double slack = Double.isFinite(expected[i]) ? share * (1 + Math.abs(expected[i])) : 0;
            assertTrue(
                    Double.compare(expected[i], actual[i]) == 0 || Math.abs(expected[i] - actual[i]) <= slack,
                    what + ", element " + i + ": " + actual[i] + " for " + expected[i]);
        }
    }

    /**
     * Runs `work`, in which sdops must run exactly one call of the op, unless it is turned off. If ND4J chooses among
     * several ops, `op` has their names between spaces.
     */
    <T> T taken(String op, Supplier<T> work) {
        checkedCalls++;
        return withCallsOnSdops(ExecutionerTest.isOnStock() ? 0 : 1, op, work);
    }

    /** Runs `work`, in which sdops must leave all calls of the op to ND4J. */
    <T> T declined(String op, Supplier<T> work) {
        checkedCalls++;
        return withCallsOnSdops(0, op, work);
    }

    /** Runs an op that sdops must take. */
    INDArray exec(Op op) {
        return taken(op.opName(), () -> Nd4j.exec(op));
    }

    static <T> T withCallsOnSdops(long count, String op, Supplier<T> work) {
        boolean wasOn = Profile.on;
        Profile.on = true;
        try {
            long before = callsOnSdops(op);
            T result = work.get();
            assertEquals(count, callsOnSdops(op) - before, "the calls of " + op + " that sdops ran");
            return result;
        } finally {
            Profile.on = wasOn;
        }
    }

    private static long callsOnSdops(String names) {
        return Arrays.stream(names.split(" ")).mapToLong(Profile::callsOnSdops).sum();
    }

    boolean flip() {
        return random.nextBoolean();
    }

    /** "2x3" has values from -3 to 3, "+2x3" from 0.5 to 3, and "~2x3" from -1 to 1. */
    INDArray array(String text) {
        long[] shape = Arrays.stream(text.replaceAll("[+~]", "").split("x"))
                .mapToLong(Long::parseLong)
                .toArray();
        INDArray array = array(type, text.startsWith("+") ? 0.5 : -3, shape);
        return text.startsWith("~") ? onStock(() -> array.divi(3)) : array;
    }

    /** In 'c' or 'f' order, and either whole or the inside of a larger array. */
    INDArray array(DataType elements, double lowest, long... shape) {
        int margin = flip() ? 1 : 0;
        char order = flip() ? 'c' : 'f';
        long[] outer = Arrays.stream(shape).map(extent -> extent + 2 * margin).toArray();
        double[] values = random.doubles(Arrays.stream(outer).reduce(1, Math::multiplyExact), lowest, 3)
                .toArray();
        INDArray whole = onStock(() ->
                Nd4j.createFromArray(values).castTo(elements).reshape(outer).dup(order));
        seen.add(whole);
        return margin == 0 || shape.length == 0
                ? whole
                : whole.get(Arrays.stream(shape)
                        .mapToObj(extent -> NDArrayIndex.interval(1, extent + 1))
                        .toArray(INDArrayIndex[]::new));
    }

    /** An output for a one-input op: x itself, or another array. */
    INDArray outputFor(INDArray x) {
        return flip() ? x : array(x.dataType(), -3, x.shape());
    }
}
