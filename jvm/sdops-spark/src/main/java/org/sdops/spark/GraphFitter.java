package org.sdops.spark;

import static org.sdops.spark.Layout.require;

import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.sdops.DataType;
import org.sdops.FitResult;
import org.sdops.Fitter;
import org.sdops.Graph;
import org.sdops.NDArray;
import org.sdops.PreparedGraph;
import org.sdops.Scope;
import org.sdops.Variable;

/**
 * Fits a graph's variables to a dataset. The fit is the one that all the rows would give as one batch, or else it is
 * refused. So a loss may be a sum or a mean, and have weights and a penalty. If a fit throws, the variables are as they
 * were.
 */
@SuppressWarnings("try")
public final class GraphFitter {
    /**
     * How a fit ended.
     *
     * @param loss for each row: a loss that is a mean as it is, and any other over the number of rows
     * @param rows the dataset's
     * @param iterations the steps that the fit took
     * @param converged whether it stopped at a minimum, or the gradient came within the tolerance
     */
    public record Fit(double loss, long rows, int iterations, boolean converged) {}

    private record Outcome(FitResult result, long rows, double divisor) {}

    private final Graph graph;
    private final Map<String, List<String>> columns = new LinkedHashMap<>();
    private int batchRows = 65536;
    private int maxIterations = 1000;
    private double tolerance;
    private String[] frozen = {};
    private Fitter.Progress progress;
    private Variable weights;

    /** The graph's variables are where a fit starts, and get its result. */
    public GraphFitter(Graph graph) {
        this.graph = graph;
    }

    /**
     * Feeds a placeholder from columns of numbers, or of arrays of one length. A value that its type cannot hold is
     * refused. A placeholder that was declared with rank 1 gets a vector, and any other a matrix of shape [rows,
     * values].
     */
    public GraphFitter feed(String placeholder, String... names) {
        require(names.length > 0, "'" + placeholder + "' needs at least one column");
        columns.put(placeholder, List.of(names));
        return this;
    }

    /** The most rows in one run of the graph: by default 65,536. */
    public GraphFitter batchRows(int rows) {
        require(rows > 0, "a batch needs at least one row, not " + rows);
        batchRows = rows;
        return this;
    }

    /** By default 1,000. */
    public GraphFitter maxIterations(int iterations) {
        require(iterations >= 0, "the iterations cannot be " + iterations);
        maxIterations = iterations;
        return this;
    }

    /**
     * The fit stops when no component of the gradient of {@link Fit#loss} is larger. With 0, the default, it goes on
     * until only rounding is left.
     */
    public GraphFitter tolerance(double gradient) {
        require(gradient >= 0, "the tolerance cannot be " + gradient);
        tolerance = gradient;
        return this;
    }

    /** The variables that keep their values. */
    public GraphFitter frozen(String... names) {
        frozen = names.clone();
        return this;
    }

    /** How much each row counts, such as a placeholder that is fed. A row whose weight is 0 is no observation. */
    public GraphFitter weights(Variable each) {
        weights = each;
        return this;
    }

    /** It is called on the driver, with the loss on all the rows. */
    public GraphFitter onProgress(Fitter.Progress callback) {
        progress = callback;
        return this;
    }

    /** As {@link #minimize}, with a shorter report. */
    public Fit fit(Dataset<Row> data) {
        Outcome outcome = run(Fitter.minimize(losses()), losses(), data);
        FitResult result = outcome.result;
        return new Fit(result.loss() / outcome.divisor, outcome.rows, (int) result.iterations(), result.converged());
    }

    /** Minimises the graph's loss by L-BFGS. */
    public FitResult minimize(Dataset<Row> data) {
        return run(Fitter.minimize(losses()), losses(), data).result;
    }

    /** Likewise for a loss that is a negative log-likelihood, with standard errors. */
    public FitResult maximizeLikelihood(Dataset<Row> data) {
        return run(Fitter.maximizeLikelihood(losses()), losses(), data).result;
    }

    /** Minimises the sum of the residuals' squares by Levenberg-Marquardt, with standard errors. */
    public FitResult leastSquares(Variable residuals, Dataset<Row> data) {
        require(residuals.graph() == graph, "'" + residuals + "' belongs to another graph");
        return run(Fitter.leastSquares(residuals), new Variable[] {residuals}, data).result;
    }

    private Variable[] losses() {
        require(!graph.losses().isEmpty(), "the graph has no loss; call setLosses first");
        return graph.losses().toArray(Variable[]::new);
    }

    private Outcome run(Fitter fitter, Variable[] terms, Dataset<Row> data) {
        try (Scope scope = Scope.open();
                CachedRows rows = new CachedRows(data, new Layout(graph, columns, data, batchRows), batchRows)) {
            double divisor = isMean(terms, rows.sample()) ? 1 : rows.rows();
            fitter.maxIterations(maxIterations)
                    .gradientTolerance(tolerance * divisor)
                    .frozen(frozen)
                    .weights(weights)
                    .onProgress(progress);
            return new Outcome(fitter.fit(rows), rows.rows(), divisor);
        }
    }

    /** A mean stays as it is when each row comes twice. A weighted one is 0 / 0 if the sample has no weight. */
    private boolean isMean(Variable[] terms, Map<String, NDArray> sample) {
        PreparedGraph prepared =
                graph.prepare(Arrays.stream(terms).map(Variable::name).toList(), List.of());
        if (sizeOf(prepared.run(sample)) == 0) {
            // At 0, a mean cannot be told from a sum.
            sample.replaceAll((name, rows) -> rows.dataType().isFloat() ? rows.add(1) : rows);
        }
        Map<String, NDArray> twice = new HashMap<>();
        sample.forEach((name, rows) -> twice.put(name, rows.concat(0, List.of(rows))));
        double once = sizeOf(prepared.run(sample));
        return Double.isNaN(once) || Math.abs(sizeOf(prepared.run(twice)) - once) < 1e-5 * once;
    }

    private static double sizeOf(PreparedGraph.Results results) {
        return results.outputs().values().stream()
                .mapToDouble(term -> term.castTo(DataType.DOUBLE).norm1().getDouble())
                .sum();
    }
}
