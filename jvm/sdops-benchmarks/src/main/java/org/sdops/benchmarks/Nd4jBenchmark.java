package org.sdops.benchmarks;

import java.util.concurrent.TimeUnit;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.reduce.bp.PowBp;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The same ND4J code with each executioner, each in a JVM of its own. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(1)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 5, time = 1)
public class Nd4jBenchmark {
    @Param({"org.nd4j.linalg.cpu.nativecpu.ops.NativeOpExecutioner", "org.sdops.nd4j.SdopsExecutioner"})
    private String executioner;

    private INDArray x;
    private INDArray y;
    private INDArray g;
    private INDArray dx;
    private INDArray dy;
    private INDArray small;

    @Setup
    public void start() {
        System.setProperty("opexec", executioner);
        x = Nd4j.createFromArray(BindingBenchmark.uniform(0.1, 4));
        y = Nd4j.createFromArray(BindingBenchmark.uniform(-2.5, 2.5));
        g = Nd4j.createFromArray(BindingBenchmark.uniform(0.5, 1.5));
        dx = x.ulike();
        dy = y.ulike();
        small = Nd4j.zeros(8);
    }

    @Benchmark
    public void powScalar() {
        Transforms.pow(x, 1.7).close();
    }

    @Benchmark
    public void powPairwise() {
        Transforms.pow(x, y).close();
    }

    @Benchmark
    public INDArray[] powBp() {
        return Nd4j.exec(new PowBp(x, y, g, dx, dy));
    }

    @Benchmark
    public INDArray addEight() {
        return small.addi(small);
    }
}
