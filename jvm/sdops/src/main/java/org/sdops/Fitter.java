package org.sdops;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.sdops.internal.FitCalls;
import org.sdops.internal.Frame;
import org.sdops.internal.Native;
import org.sdops.internal.NativeFits;

/**
 * Fits the float variables that a loss depends on to all of the data at once, from their present values. If a fit
 * throws, they are as they were. The settings return this fitter, which belongs to one thread at a time.
 */
public final class Fitter {
    /** Called after each iteration, with the variables set. */
    @FunctionalInterface
    public interface Progress {
        /** False stops the fit. */
        boolean goOn(long iteration, double loss);
    }

    /** In the order of SdFit.h. */
    private enum Goal {
        LOSS,
        LIKELIHOOD,
        SUM_OF_SQUARES
    }

    private final Goal goal;
    private final List<Variable> terms;
    private List<String> frozen = List.of();
    private long maxIterations = 10_000;
    private double gradientTolerance;
    private Progress progress;
    private Operand<?> weights;

    private Fitter(Goal goal, Variable... terms) {
        this.goal = goal;
        this.terms = List.of(terms);
    }

    /** For the sum of the losses' elements, by L-BFGS. */
    public static Fitter minimize(Variable... losses) {
        return new Fitter(Goal.LOSS, losses);
    }

    /** Likewise for a negative log-likelihood. The covariance is the inverse of its Hessian. */
    public static Fitter maximizeLikelihood(Variable... negativeLogLikelihoods) {
        return new Fitter(Goal.LIKELIHOOD, negativeLogLikelihoods);
    }

    /** For the sum of the residuals' squares, by Levenberg-Marquardt. The covariance is s² (JᵀJ)⁻¹. */
    public static Fitter leastSquares(Variable... residuals) {
        return new Fitter(Goal.SUM_OF_SQUARES, residuals);
    }

    /** The variables that keep their values. */
    public Fitter frozen(String... names) {
        frozen = List.of(names);
        return this;
    }

    /** By default 10,000. */
    public Fitter maxIterations(long iterations) {
        maxIterations = iterations;
        return this;
    }

    /**
     * The fit has converged as soon as no component of the loss's gradient is larger. With 0, the default, it goes on
     * until only rounding is left.
     */
    public Fitter gradientTolerance(double tolerance) {
        gradientTolerance = tolerance;
        return this;
    }

    /**
     * How much each term of the loss, or each squared residual, counts: an array or a value of the graph that
     * broadcasts to the terms. A term whose weight is 0 is no observation. Null is none.
     */
    public Fitter weights(Operand<?> each) {
        weights = each;
        return this;
    }

    /** For progress, and to stop early. Null is none. */
    public Fitter onProgress(Progress callback) {
        progress = callback;
        return this;
    }

    /** For a graph that has its data as constants. */
    public FitResult fit() {
        return fit(Map.of());
    }

    /** The data feeds the placeholders. */
    public FitResult fit(Map<String, NDArray> data) {
        return fit(data, 0, null);
    }

    /** For data that comes in batches. */
    public FitResult fit(BatchedRows data) {
        long rows = data.rows();
        if (rows < 1) {
            throw new SdopsException("the dataset has no rows");
        }
        return fit(data.sample(), rows, data);
    }

    private FitResult fit(Map<String, NDArray> arrays, long rows, BatchedRows batches) {
        try (Frame frame = new Frame()) {
            Feeds fed = Feeds.of(frame, arrays);
            long fit = NativeFits.fitWithCalls(
                    goal.ordinal(),
                    Variable.addressesIn(frame, terms),
                    terms.size(),
                    fed.names(),
                    fed.arrays(),
                    fed.count(),
                    frame.of(frozen),
                    frozen.size(),
                    maxIterations,
                    gradientTolerance,
                    weights instanceof NDArray array ? array.handleIn(frame).address() : 0,
                    weights instanceof Variable variable ? variable.addressIn(frame) : 0,
                    progress != null,
                    rows,
                    new Calls(progress, batches));
            return new FitResult(frame, frame.own(fit, NativeFits::sdFitDelete));
        }
    }

    private static final class Calls implements FitCalls {
        private final Progress progress;
        private final BatchedRows batches;
        /** By their addresses, which stay in use until the fit ends. */
        private final Map<Long, byte[]> graphs = new HashMap<>();

        Calls(Progress progress, BatchedRows batches) {
            this.progress = progress;
            this.batches = batches;
        }

        @Override
        public boolean progress(long iteration, double loss) {
            return progress.goOn(iteration, loss);
        }

        @Override
        public void sum(long graph, long graphBytes, long input, long output, long states, long sums) {
            byte[] file = graphs.computeIfAbsent(graph, address -> {
                byte[] bytes = new byte[Math.toIntExact(graphBytes)];
                Native.copy(bytes, address, graphBytes);
                return bytes;
            });
            try (NDArray from = new NDArray(Native.sdArrayDetach(states), null);
                    NDArray to = new NDArray(Native.sdArrayDetach(sums), null);
                    NDArray totals = NDArray.create(batches.sum(new BatchedRows.Pass(
                            file, Frame.readText(input), Frame.readText(output), from.toDoubleMatrix())))) {
                if (!Arrays.equals(totals.shape(), to.shape())) {
                    throw new SdopsException("a pass must give " + to.shapeInfo() + ", not " + totals.shapeInfo());
                }
                to.assign(totals);
            }
        }
    }
}
