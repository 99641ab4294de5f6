package org.sdops.release01;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.io.Input;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.serializer.KryoRegistrator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.sdops.DataType;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.PreparedGraph;
import org.sdops.Variable;
import org.sdops.spark.GraphFitter;
import org.sdops.spark.SdopsKryoRegistrator;
import org.sdops.spark.examples.BoxCox;

/** A Spark program of release 0.1. It is never edited: if it fails, the library is wrong. */
class SparkTest {
    @TempDir
    private Path folder;

    private SparkSession start() {
        return SparkSession.builder()
                .master("local[1]")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.ui.enabled", false)
                .config("spark.sql.warehouse.dir", folder.resolve("warehouse").toString())
                .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
                .config("spark.kryo.registrator", "org.sdops.spark.SdopsKryoRegistrator")
                .getOrCreate();
    }

    @Test
    void fitsAGraph() {
        try (SparkSession spark = start();
                Graph graph = new Graph()) {
            Dataset<Row> data = spark.range(6).selectExpr("id % 2 as a", "id / 4 as b", "3 * (id % 2) - id / 2 as y");
            Variable x = graph.placeholder("x", DataType.DOUBLE, -1, 2);
            Variable y = graph.placeholder("y", DataType.DOUBLE, -1, 1);
            Variable w = graph.variable("w", NDArray.zeros(DataType.DOUBLE, 2));
            graph.setLosses(x.mul(w).sum(true, 1).sub(y).square().sum());
            GraphFitter fitter =
                    new GraphFitter(graph).feed("x", "a", "b").feed("y", "y").batchRows(4);

            GraphFitter.Fit start = fitter.maxIterations(0).fit(data);
            assertEquals(new GraphFitter.Fit(start.loss(), 6, 0, false), start);
            assertEquals(13.75 / 6, start.loss(), 1e-12);
            assertTrue(fitter.tolerance(100).fit(data).converged());

            GraphFitter.Fit fit = fitter.maxIterations(100).tolerance(1e-6).fit(data);
            assertTrue(fit.converged() && fit.iterations() > 0);
            assertEquals(6, fit.rows());
            assertArrayEquals(new double[] {3, -2}, w.value().toDoubleVector(), 1e-4);
        }
    }

    /** The example's methods are no part of the API, but its command line is. */
    @ParameterizedTest
    @ValueSource(strings = {"csv", "parquet"})
    void runsBoxCox(String format) {
        String path = folder.resolve("people." + format).toString();
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        PrintStream out = System.out;
        try (SparkSession spark = start()) {
            spark.createDataset(List.of(1.2, 2.9, 3.4, 4.1, 4.4, 5.3, 6.0, 7.7, 9.5, 12.8), Encoders.DOUBLE())
                    .toDF("height")
                    .write()
                    .option("header", true)
                    .format(format)
                    .save(path);
            System.setOut(new PrintStream(printed, true, StandardCharsets.UTF_8));
            BoxCox.main(new String[] {path, "height"});
        } finally {
            System.setOut(out);
        }
        Matcher result =
                Pattern.compile("height: lambda = ([0-9.]+)").matcher(printed.toString(StandardCharsets.UTF_8));
        assertTrue(result.find());
        assertEquals(0.3336, Double.parseDouble(result.group(1)), 1e-3);
    }

    /** Kryo stores a class as its place among those registered, and the list's place comes after the registrator's. */
    @Test
    void readsWhatKryoStored() {
        Kryo kryo = new Kryo();
        KryoRegistrator registrator = new SdopsKryoRegistrator();
        registrator.registerClasses(kryo);
        kryo.register(ArrayList.class);
        try (Input input = new Input(SparkTest.class.getResourceAsStream("list.kryo"))) {
            List<?> stored = (List<?>) kryo.readClassAndObject(input);
            NDArray array = (NDArray) stored.get(0);
            assertEquals(DataType.FLOAT, array.dataType());
            assertArrayEquals(new long[] {2, 1}, array.shape());
            assertArrayEquals(new float[] {1.5f, -2}, array.toFloatVector());

            // Its loss is x * w.
            Graph graph = (Graph) stored.get(1);
            PreparedGraph.Results results =
                    graph.prepare(List.of("loss"), List.of("w")).run(Map.of("x", array));
            assertArrayEquals(
                    new float[] {4.5f, -6}, results.outputs().get("loss").toFloatVector());
            assertEquals(-0.5, results.gradients().get("w").getDouble());
        }
    }
}
