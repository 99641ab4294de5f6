package org.sdops.ops.scalar;

import java.util.List;
import org.sdops.NDArray;
import org.sdops.Variable;

/** x to a fixed exponent. */
public final class Pow extends ScalarOp {
    /** In place. */
    public Pow(NDArray x, double exponent) {
        this(x, x, exponent);
    }

    /** Into z, or into a new array if that is null. */
    public Pow(NDArray x, NDArray z, double exponent) {
        super("Pow", x, z, exponent);
    }

    public Pow(Variable x, double exponent) {
        super("Pow", x, exponent);
    }

    @Override
    public int opNum() {
        return 31;
    }

    @Override
    public String opName() {
        return "pow";
    }

    public String onnxName() {
        return "Pow";
    }

    /** Adds x's gradient to the graph: PowDerivative times the upstream gradient. */
    public List<Variable> doDiff(List<Variable> upstream) {
        return List.of(
                new PowDerivative(args().get(0), scalar()).outputVariable().mul(upstream.get(0)));
    }
}
