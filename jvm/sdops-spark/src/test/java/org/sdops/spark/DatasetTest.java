package org.sdops.spark;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.sdops.DataType;
import org.sdops.FitResult;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.Variable;

/** Fits and scores of datasets, against closed forms. The binding's own tests try many more losses on batches. */
class DatasetTest {
    private static final int ROWS = 50;

    @TempDir
    private static Path folder;

    private static SparkSession spark;
    private static Dataset<Row> data;

    private final Graph graph = new Graph();
    private final Variable x = graph.placeholder("x", DataType.DOUBLE, -1, 1);
    private final Variable y = graph.placeholder("y", DataType.DOUBLE, -1);
    private final Variable w = graph.variable("w", NDArray.zeros(DataType.DOUBLE, 1));
    private final Variable errors = x.mul(w).sum(1).rename("prediction").sub(y);

    @BeforeAll
    static void start() {
        spark = LocalSpark.start(folder);
        data = spark.range(0, ROWS, 1, 3).selectExpr("id as `x.1`", "2 * id + sin(id) as y", "id % 4 as weight");
    }

    @AfterAll
    static void stop() {
        spark.close();
    }

    private static double sum(String terms) {
        return data.selectExpr("double(sum(" + terms + "))").first().getDouble(0);
    }

    private GraphFitter fitter() {
        return new GraphFitter(graph).feed("x", "x.1").feed("y", "y").batchRows(7);
    }

    @Test
    void aWeightedMeanWithAPenaltyHasOneAnswer() {
        Variable weight = graph.placeholder("weight", DataType.DOUBLE, -1);
        graph.setLosses(
                errors.square().mul(weight).sum().div(weight.sum()), w.square().mul(10));
        double slope = sum("weight * `x.1` * y") / (sum("weight * `x.1` * `x.1`") + 10 * sum("weight"));
        double loss = sum("weight * pow(" + slope + " * `x.1` - y, 2)") / sum("weight") + 10 * slope * slope;
        for (Dataset<Row> parts : List.of(data.coalesce(1), data, data.repartition(70))) {
            w.value().assign(0);
            GraphFitter.Fit fit =
                    fitter().feed("weight", "weight").tolerance(1e-9).fit(parts);
            assertTrue(fit.converged());
            assertEquals(slope, w.value().getDouble(), 1e-11);
            assertEquals(loss, fit.loss(), 1e-9);
        }
    }

    @Test
    void aMeanIsKnownEvenIfFewRowsHaveALoss() {
        graph.setLosses(errors.square().mean());
        Dataset<Row> rare = spark.range(0, 1000, 1, 1).selectExpr("id as `x.1`", "int(id = 999) as y");
        assertEquals(1e-3, fitter().batchRows(500).maxIterations(0).fit(rare).loss(), 1e-15);
    }

    @Test
    void anIntegerThatADoubleCannotHoldIsRefused() {
        graph.placeholder("key", DataType.LONG, -1).mod(2).rename("odd");
        GraphScorer scorer = new GraphScorer(graph).feed("key", "id");
        long limit = 1L << 53;
        assertEquals(
                1,
                scorer.score(spark.range(limit - 1, limit).toDF(), "odd", "z")
                        .first()
                        .getLong(1));
        Executable attempt =
                () -> scorer.score(spark.range(limit + 1, limit + 2).toDF(), "odd", "z")
                        .first();
        String message = assertThrows(Exception.class, attempt).getMessage();
        assertTrue(message.contains("would lose digits"), message);
    }

    @Test
    void standardErrorsAreTheTextbooks() {
        double squares = sum("`x.1` * `x.1`");
        double slope = sum("`x.1` * y") / squares;
        FitResult result = fitter().leastSquares(errors, data);
        assertEquals(slope, w.value().getDouble(), 1e-12);
        double variance = sum("pow(" + slope + " * `x.1` - y, 2)") / (ROWS - 1);
        assertEquals(Math.sqrt(variance / squares), result.standardErrors("w").getDouble(), 1e-12);
        graph.setLosses(errors.square().div(2).mean());
        assertEquals(
                Math.sqrt(1 / squares),
                fitter().maximizeLikelihood(data).standardErrors("w").getDouble(),
                1e-12);
        w.value().assign(0);
        assertEquals(
                FitResult.Stop.CALLBACK,
                fitter().onProgress((step, loss) -> false).minimize(data).stop());
    }

    @Test
    void scoresEachRowAndPassesNullsOn() {
        w.value().assign(3);
        Variable pair = graph.placeholder("pair", DataType.LONG, -1, 2);
        pair.mul(2).rename("twice");
        x.gt(1).rename("large");
        Dataset<Row> rows = spark.range(0, 4, 1, 2).selectExpr("id", "nullif(id, 2) as a", "array(id, 7) as b");
        GraphScorer scorer = new GraphScorer(graph).feed("x", "a").batchRows(3);
        Dataset<Row> scored = scorer.score(scorer.score(rows, "prediction", "p"), "large", "l");
        List<Row> all = new GraphScorer(graph)
                .feed("pair", "b")
                .score(scored, "twice", "t")
                .collectAsList();
        assertArrayEquals(
                new String[] {"id", "a", "b", "p", "l", "t"},
                all.get(0).schema().fieldNames());
        assertEquals(
                Arrays.asList(0.0, 3.0, null, 9.0),
                all.stream().map(row -> row.get(3)).toList());
        assertEquals(
                Arrays.asList(false, false, null, true),
                all.stream().map(row -> row.get(4)).toList());
        assertEquals(List.of(6L, 14L), all.get(3).getList(5));
        assertEquals(0, scorer.score(rows.limit(0), "prediction", "p").count());
    }

    @Test
    void whatWouldDependOnTheBatchesIsRefused() {
        Variable column = graph.placeholder("column", DataType.DOUBLE);
        graph.setLosses(graph.get("prediction").sub(column).square().sum());
        x.sub(x.mean()).rename("centred");
        x.sum().rename("total");
        x.div(x.max().maximum(1000)).rename("scaled");
        GraphScorer scorer = new GraphScorer(graph).feed("x", "y");
        Map<String, Executable> attempts = Map.of(
                "declare the column's placeholder with rank 1",
                        () -> fitter().feed("column", "y").fit(data),
                "takes one column of numbers",
                        () -> fitter().feed("y", "y", "weight").fit(data),
                "depends on the other rows",
                        () -> scorer.score(spark.range(0, 3000, 1, 1).selectExpr("id div 2000 as y"), "centred", "z"),
                "reduce_max depends on the other rows", () -> scorer.score(data, "scaled", "z"),
                "needs a part for each", () -> scorer.score(data, "total", "z"),
                "already has a column 'Y'", () -> scorer.score(data, "prediction", "Y"),
                "has arrays of 1 and of 2",
                        () -> fitter().feed("x", "a")
                                .leastSquares(errors, data.selectExpr("y", "sequence(0, weight % 2) as a")));
        attempts.forEach((cause, attempt) -> {
            String message = assertThrows(Exception.class, attempt, cause).getMessage();
            assertTrue(message.contains(cause), message);
        });
        assertEquals(0, w.value().getDouble());
    }
}
