package org.sdops;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.sdops.internal.Frame;
import org.sdops.internal.Native;
import org.sdops.internal.NativeFits;

/** How a fit ended. The variables have the values at which it did. It holds no native memory. */
public final class FitResult {
    /** Why a fit stopped. */
    public enum Stop {
        /** Only rounding is left, or the gradient came within the tolerance. */
        CONVERGED,
        /** It took the most iterations that it may. */
        ITERATION_LIMIT,
        /** It is at no minimum: no step lowers the loss though one should, or the loss only fades away. */
        STALLED,
        /** The progress callback returned false. */
        CALLBACK
    }

    private record Values(double[] data, long[] shape) {
        static Values taken(long address) {
            try (NDArray array = new NDArray(address, null)) {
                return new Values(array.toDoubleVector(), array.shape());
            }
        }

        NDArray toArray() {
            return Operands.consuming(NDArray.create(data), flat -> flat.reshape(shape));
        }
    }

    private final double loss;
    private final long iterations;
    private final Stop stop;
    private final List<String> variables;
    private final Map<String, Values> errors = new HashMap<>();
    private final Values covariance;
    private final String whyNoCovariance;

    FitResult(Frame frame, long fit) {
        loss = NativeFits.sdFitLoss(fit);
        iterations = NativeFits.sdFitIterations(fit);
        stop = Stop.values()[NativeFits.sdFitStop(fit)];
        variables = IntStream.range(0, NativeFits.sdFitVariableCount(fit))
                .mapToObj(index -> Frame.readText(NativeFits.sdFitVariable(fit, index)))
                .toList();
        long matrix = NativeFits.sdFitCovariance(fit);
        whyNoCovariance = matrix == 0 ? Frame.readText(Native.lastErrorMessage()) : null;
        covariance = matrix == 0 ? null : Values.taken(matrix);
        if (hasCovariance()) {
            variables.forEach(
                    name -> errors.put(name, Values.taken(NativeFits.sdFitStandardErrors(fit, frame.of(name)))));
        }
    }

    /** The loss on all the data. */
    public double loss() {
        return loss;
    }

    /** The steps that the fit took. */
    public long iterations() {
        return iterations;
    }

    /** Why it stopped. */
    public Stop stop() {
        return stop;
    }

    /** Whether it stopped at a minimum. */
    public boolean converged() {
        return stop == Stop.CONVERGED;
    }

    /** The names of the variables that were fitted. */
    public List<String> variables() {
        return variables;
    }

    /**
     * False after minimize, unless the fit converged, and if the Hessian is singular. The next two then refuse, and say
     * why.
     */
    public boolean hasCovariance() {
        return covariance != null;
    }

    /** In DOUBLE, over the elements of {@link #variables}, one variable after another. */
    public NDArray covariance() {
        requireCovariance();
        return covariance.toArray();
    }

    /** In DOUBLE, with the variable's shape. */
    public NDArray standardErrors(String variable) {
        requireCovariance();
        if (!errors.containsKey(variable)) {
            throw new SdopsException("'" + variable + "' is not among the fitted variables " + variables);
        }
        return errors.get(variable).toArray();
    }

    @Override
    public String toString() {
        return stop + " after " + iterations + " iterations, at a loss of " + loss;
    }

    private void requireCovariance() {
        if (!hasCovariance()) {
            throw new SdopsException(whyNoCovariance);
        }
    }
}
