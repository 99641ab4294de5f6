package org.sdops.spark;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.Sdops;
import org.sdops.spark.examples.BoxCox;

/** Two executors, each a JVM of its own on loopback, with Kryo. */
class ClusterTest {
    private static final int ROWS = 6000;
    private static final int TASK_CORES = 3;
    private static final double[] VALUES = new double[2 * ROWS];

    @TempDir
    private static Path folder;

    private static SparkSession spark;
    private static Dataset<Row> csv;

    @BeforeAll
    static void start() throws IOException {
        Files.createDirectories(Path.of(System.getenv("SPARK_HOME"), "assembly/target/scala-2.12/jars"));
        spark = SparkSession.builder()
                .master("local-cluster[2," + TASK_CORES + ",1024]")
                .config("spark.task.cpus", TASK_CORES)
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.ui.enabled", false)
                .config("spark.locality.wait", 0)
                .config("spark.executor.extraClassPath", System.getProperty("java.class.path"))
                .config("spark.sql.warehouse.dir", folder.resolve("warehouse").toString())
                .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
                .config("spark.kryo.registrator", SdopsKryoRegistrator.class.getName())
                .getOrCreate();

        Random random = new Random(1);
        List<String> lines = new ArrayList<>(List.of("square,root"));
        for (int row = 0; row < ROWS; row++) {
            VALUES[2 * row] = Math.pow(1 + 0.2 * random.nextGaussian(), 2);
            VALUES[2 * row + 1] = Math.sqrt(1 + 0.2 * random.nextGaussian());
            lines.add(VALUES[2 * row] + "," + VALUES[2 * row + 1]);
        }
        csv = spark.read()
                .option("header", true)
                .csv(Files.write(folder.resolve("data.csv"), lines).toString());
    }

    @AfterAll
    static void stop() {
        spark.close();
    }

    /** The power that maximises the profile likelihood, by ternary search in plain Java. */
    private static double oracle(int column) {
        DoubleUnaryOperator likelihood = lambda -> {
            double[] logs = new double[ROWS];
            Arrays.setAll(logs, row -> Math.log(VALUES[2 * row + column]));
            double[] y = Arrays.stream(logs)
                    .map(log -> Math.expm1(lambda * log) / lambda)
                    .toArray();
            double mean = Arrays.stream(y).sum() / ROWS;
            return (lambda - 1) * Arrays.stream(logs).sum() / ROWS
                    - Math.log(Arrays.stream(y)
                                    .map(one -> (one - mean) * (one - mean))
                                    .sum())
                            / 2;
        };
        double low = 0.1;
        double high = 4;
        while (high - low > 1e-7) {
            double third = (high - low) / 3;
            if (likelihood.applyAsDouble(low + third) < likelihood.applyAsDouble(high - third)) {
                low += third;
            } else {
                high -= third;
            }
        }
        return low;
    }

    private static double[] fitPowers(Dataset<Row> data) {
        Graph graph = BoxCox.graph(2);
        assertTrue(new GraphFitter(graph)
                .feed("x", "square", "root")
                .tolerance(1e-8)
                .fit(data)
                .converged());
        return graph.get("lambda").value().toDoubleVector();
    }

    @Test
    void matchesTheOracleAndSurvivesATaskThatFailsOnce() throws IOException {
        String parquet = folder.resolve("data.parquet").toString();
        csv.repartition(4).write().parquet(parquet);
        String marks = Files.createDirectory(folder.resolve("failed")).toString();
        FilterFunction<Row> failingOnce = row -> {
            if (TaskContext.get().partitionId() == 1
                    && TaskContext.get().attemptNumber() == 0
                    && new File(marks).list().length == 0) {
                Files.writeString(
                        Path.of(marks, Long.toString(ProcessHandle.current().pid())), "");
                throw new IOException("this task's first attempt fails");
            }
            return true;
        };
        double[] powers = fitPowers(spark.read().parquet(parquet).filter(failingOnce));

        try (Stream<Path> failed = Files.list(Path.of(marks))) {
            List<String> processes =
                    failed.map(mark -> mark.getFileName().toString()).toList();
            assertEquals(1, processes.size());
            assertFalse(processes.contains(Long.toString(ProcessHandle.current().pid())), "it ran in the driver");
        }
        assertArrayEquals(new double[] {oracle(0), oracle(1)}, powers, 1e-5);
    }

    @Test
    void thePowerIsFoundInAnyUnitAndSpread() {
        Dataset<Row> data = csv.select(
                csv.col("square").multiply(3e5).as("price"),
                functions.pow("root", 0.05).multiply(1013).as("pressure"));
        double[] powers = BoxCox.fit(data, "price", "pressure");
        assertArrayEquals(new double[] {oracle(0), oracle(1)}, new double[] {powers[0], powers[1] * 0.05}, 1e-5);
    }

    @Test
    void aRepeatedFitHasTheSameBitsAfterAShuffle() {
        List<double[]> fits = new ArrayList<>();
        while (fits.size() < 2) {
            Graph graph = BoxCox.graph(1);
            new GraphFitter(graph)
                    .feed("x", "root")
                    .batchRows(50)
                    .maxIterations(3)
                    .fit(csv.repartition(6).repartition(5, csv.col("square")));
            fits.add(graph.get("lambda").value().toDoubleVector());
        }
        assertArrayEquals(fits.get(0), fits.get(1));
    }

    @Test
    void batchesOfAnySizeAddUpToTheWhole() {
        Graph graph = BoxCox.graph(2);
        graph.get("lambda").value().assign(1);
        GraphFitter.Fit fit = new GraphFitter(graph)
                .feed("x", "square", "root")
                .batchRows(37)
                .maxIterations(0)
                .fit(csv.repartition(7));
        assertEquals(ROWS, fit.rows());
        assertFalse(fit.converged());
        assertEquals(Arrays.stream(VALUES).map(x -> (x - 1) * (x - 1) / 2).sum() / ROWS, fit.loss(), 1e-12);
    }

    @Test
    void arraysAndGraphsTravelWithKryoAndInClosuresAndThreadsFollowTheTask() {
        Graph graph = BoxCox.graph(1);
        NDArray offset = NDArray.create(new int[] {10});
        JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
        List<NDArray> results = context.parallelize(List.of(graph), 1)
                .repartition(2)
                .map(shuffled -> {
                    Sdops.setThreads(TASK_CORES + 1);
                    Sdops.setLocalThreads(1);
                    int threads =
                            Tasks.run(() -> Sdops.threads() * shuffled.inputs().size());
                    return NDArray.create(new int[] {threads, Sdops.threads()}).add(offset);
                })
                .collect();
        assertArrayEquals(new int[] {10 + TASK_CORES, 11}, results.get(0).toIntVector());
    }

    @Test
    void badInputIsNamedAndLeavesTheVariablesAlone() {
        Graph graph = BoxCox.graph(1);
        Map<String, Executable> attempts = Map.of(
                "no placeholder is fed",
                () -> new GraphFitter(graph).fit(csv),
                "'x' takes float64[-1,1], not float64[64,2]",
                () -> new GraphFitter(graph).feed("x", "square", "root").fit(csv),
                "cube",
                () -> new GraphFitter(graph).feed("x", "cube").fit(csv),
                "has no rows",
                () -> new GraphFitter(graph).feed("x", "root").fit(csv.limit(0)),
                "column 'word' has 'one', which is no number",
                () -> new GraphFitter(graph).feed("x", "word").fit(csv.withColumn("word", functions.lit("one"))),
                "not finite",
                () -> new GraphFitter(graph).feed("x", "below").fit(csv.withColumn("below", functions.lit(-1))));
        attempts.forEach((cause, attempt) -> {
            String message = assertThrows(Exception.class, attempt).getMessage();
            assertTrue(message.contains(cause), message);
        });
        assertEquals(0.125, graph.get("lambda").value().getDouble());
    }
}
