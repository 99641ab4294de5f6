package org.sdops.spark;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.storage.StorageLevel;
import org.sdops.Graph;

/**
 * Fits a graph's variables to a dataset. Each placeholder is fed a matrix with a row for each row of a batch, and the
 * graph's loss must be a sum over those rows, so that the batches' losses add up.
 */
public final class GraphFitter {
    /**
     * How a fit ended.
     *
     * @param loss the mean over the dataset's rows
     * @param converged whether the gradient came within the tolerance
     */
    public record Fit(double loss, long rows, int iterations, boolean converged) {}

    private static final int MOST_BATCH_VALUES = 1 << 28;

    private final Graph graph;
    private final Map<String, List<String>> columns = new LinkedHashMap<>();
    private int batchRows = 65536;
    private int maxIterations = 200;
    private double tolerance = 1e-7;

    public GraphFitter(Graph graph) {
        this.graph = graph;
    }

    /** Feeds a placeholder from numeric columns, as a matrix of shape [rows, columns]. */
    public GraphFitter feed(String placeholder, String... names) {
        require(names.length > 0, "'" + placeholder + "' needs at least one column");
        columns.put(placeholder, List.of(names));
        return this;
    }

    /** The most rows in one run of the graph. */
    public GraphFitter batchRows(int rows) {
        require(rows > 0, "a batch needs at least one row, not " + rows);
        batchRows = rows;
        return this;
    }

    public GraphFitter maxIterations(int iterations) {
        require(iterations >= 0, "the iterations cannot be " + iterations);
        maxIterations = iterations;
        return this;
    }

    /** The fit stops when no component of the mean loss's gradient is larger. */
    public GraphFitter tolerance(double gradient) {
        require(gradient >= 0, "the tolerance cannot be " + gradient);
        tolerance = gradient;
        return this;
    }

    /** Minimises the loss by L-BFGS from the variables' values, and sets them. If it throws, they are unchanged. */
    public Fit fit(Dataset<Row> data) {
        require(!columns.isEmpty(), "no placeholder is fed");
        List<String> names = new ArrayList<>();
        columns.values().forEach(names::addAll);
        require(
                (long) batchRows * names.size() <= MOST_BATCH_VALUES,
                "a batch holds at most " + MOST_BATCH_VALUES + " values");
        Objective objective = Objective.of(graph, columns);
        Column[] numbers =
                names.stream().map(name -> data.col(name).cast("double")).toArray(Column[]::new);

        int rowsInBatch = batchRows;
        JavaRDD<double[]> batches =
                data.select(numbers).javaRDD().mapPartitions(rows -> new Batches(rows, names, rowsInBatch));
        Broadcast<Objective> shared = JavaSparkContext.fromSparkContext(
                        data.sparkSession().sparkContext())
                .broadcast(objective);
        try {
            batches.persist(StorageLevel.MEMORY_AND_DISK());
            long rows = batches.map(batch -> (long) batch.length).fold(0L, Long::sum) / names.size();
            require(rows > 0, "the dataset has no rows");
            Lbfgs.Result result = Lbfgs.minimize(
                    point -> {
                        double[] sums = sumOver(batches, shared, point);
                        return Arrays.stream(sums).map(sum -> sum / rows).toArray();
                    },
                    objective.start(graph),
                    maxIterations,
                    tolerance);
            objective.store(graph, result.point());
            return new Fit(result.value(), rows, result.iterations(), result.converged());
        } finally {
            batches.unpersist(false);
            shared.destroy(false);
        }
    }

    /** A task that is run again replaces its first result, so nothing counts twice. */
    private static double[] sumOver(JavaRDD<double[]> batches, Broadcast<Objective> objective, double[] point) {
        return batches.mapPartitions(
                        part -> List.of(objective.value().sumOver(part, point)).iterator())
                .treeAggregate(new double[1 + point.length], Objective::addTo, Objective::addTo);
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
