package org.sdops.ops.scalar;

import org.sdops.NDArray;
import org.sdops.Variable;

/** exponent * x^(exponent - 1), for a fixed exponent. */
public final class PowDerivative extends ScalarOp {
    /** In place. */
    public PowDerivative(NDArray x, double exponent) {
        this(x, x, exponent);
    }

    /** Into z, or into a new array if that is null. */
    public PowDerivative(NDArray x, NDArray z, double exponent) {
        super("PowDerivative", x, z, exponent);
    }

    public PowDerivative(Variable x, double exponent) {
        super("PowDerivative", x, exponent);
    }

    @Override
    public int opNum() {
        return 32;
    }

    @Override
    public String opName() {
        return "_powderivative";
    }
}
