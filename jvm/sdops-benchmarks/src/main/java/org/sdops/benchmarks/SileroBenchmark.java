package org.sdops.benchmarks;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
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
import org.sdops.DataType;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.PreparedGraph;
import org.sdops.Sdops;

/** One frame of Silero VAD, from a Java array to a probability, with the state fed back. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(2)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 4, time = 1)
public class SileroBenchmark {
    private static final int WIDTH = 576;
    private static final long RATE = 16000;

    @Param("silero_vad.onnx")
    public String model;

    @Param({"1", "2"})
    public int threads;

    private final float[] frame = Arrays.copyOf(BindingBenchmark.uniform(-0.1, 0.1), WIDTH);
    private final OrtEnvironment environment = OrtEnvironment.getEnvironment();
    private final NDArray rate = NDArray.scalar(DataType.LONG, RATE);
    private PreparedGraph prepared;
    private NDArray state = NDArray.create(new float[256], 2, 1, 128);
    private OrtSession session;
    private OnnxTensor peerRate;
    private OnnxTensor peerState;

    @Setup
    public void load() throws OrtException {
        Sdops.setThreads(threads);
        try (Graph graph = Graph.load(Path.of(model));
                OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
            prepared = graph.prepare(List.of("output", "stateN"), List.of());
            options.setIntraOpNumThreads(threads);
            session = environment.createSession(model, options);
        }
        peerRate = OnnxTensor.createTensor(environment, RATE);
        peerState = OnnxTensor.createTensor(environment, new float[2][1][128]);
        for (int i = 0; i < 20; i++) {
            if (!(Math.abs(sdops() - onnxRuntime()) <= 1e-4)) {
                throw new IllegalStateException("the probabilities of frame " + i + " differ");
            }
        }
    }

    @Benchmark
    public float sdops() {
        try (NDArray input = NDArray.create(frame, 1, WIDTH);
                NDArray before = state) {
            Map<String, NDArray> outputs = prepared.run(Map.of("input", input, "state", before, "sr", rate))
                    .outputs();
            state = outputs.get("stateN");
            try (NDArray probability = outputs.get("output")) {
                return (float) probability.getDouble(0, 0);
            }
        }
    }

    @Benchmark
    public float onnxRuntime() throws OrtException {
        try (OnnxTensor input = OnnxTensor.createTensor(environment, FloatBuffer.wrap(frame), new long[] {1, WIDTH});
                OnnxTensor before = peerState) {
            OrtSession.Result outputs = session.run(Map.of("input", input, "state", before, "sr", peerRate));
            peerState = (OnnxTensor) outputs.get(1);
            try (OnnxTensor probability = (OnnxTensor) outputs.get(0)) {
                return probability.getFloatBuffer().get(0);
            }
        }
    }
}
