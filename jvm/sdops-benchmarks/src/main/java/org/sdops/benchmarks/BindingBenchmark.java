package org.sdops.benchmarks;

import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.sdops.DataType;
import org.sdops.NDArray;
import org.sdops.Sdops;

/** The binding beside plain Java. Both pows write into arrays that exist, on as many threads as sdops uses. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
public class BindingBenchmark {
    static final int LENGTH = 1 << 22;

    private final float[] bases = uniform(0.1, 4);
    private final float[] exponents = uniform(-2.5, 2.5);
    private final float[] powers = new float[LENGTH];
    private final NDArray x = NDArray.create(bases);
    private final NDArray y = NDArray.create(exponents);
    private final NDArray z = NDArray.create(powers);
    private final NDArray small = NDArray.ones(DataType.FLOAT, 8);
    private final NDArray other = NDArray.ones(DataType.FLOAT, 8);
    private final NDArray sum = NDArray.ones(DataType.FLOAT, 8);

    static float[] uniform(double low, double high) {
        Random random = new Random(Double.hashCode(low));
        float[] values = new float[LENGTH];
        for (int i = 0; i < LENGTH; i++) {
            values[i] = (float) random.nextDouble(low, high);
        }
        return values;
    }

    @Benchmark
    public NDArray powSdops() {
        return x.pow(y, z);
    }

    @Benchmark
    public float[] powMath() {
        long threads = Sdops.threads();
        IntStream.range(0, (int) threads).parallel().forEach(part -> {
            int end = (int) (LENGTH * (part + 1L) / threads);
            for (int i = (int) (LENGTH * (long) part / threads); i < end; i++) {
                powers[i] = (float) Math.pow(bases[i], exponents[i]);
            }
        });
        return powers;
    }

    @Benchmark
    public NDArray addEight() {
        return small.add(other, sum);
    }

    @Benchmark
    @SuppressWarnings("try")
    public long chainOnEightInAScope() {
        try (org.sdops.Scope scope = org.sdops.Scope.open()) {
            return chainOnEightWithNoScope();
        }
    }

    @Benchmark
    public long chainOnEightWithNoScope() {
        return small.mul(2).add(1).sum().length();
    }
}
