package org.sdops.ops.scalar;

import java.util.List;
import org.sdops.Arguments;
import org.sdops.NDArray;
import org.sdops.Ops;
import org.sdops.Variable;
import org.sdops.ops.Op;

/** z = op(x, scalar). As in ND4J, the scalar is first converted to x's type. */
public abstract sealed class ScalarOp extends Op permits Pow, PowDerivative {
    private final String registeredName;
    private final NDArray x;
    private final NDArray z;
    private final double scalar;

    ScalarOp(String registeredName, NDArray x, NDArray z, double scalar) {
        this.registeredName = registeredName;
        this.x = x;
        this.z = z;
        this.scalar = scalar;
    }

    ScalarOp(String registeredName, Variable x, double scalar) {
        super(List.of(x), List.of(node(registeredName, x, scalar)));
        this.registeredName = registeredName;
        this.x = null;
        this.z = null;
        this.scalar = scalar;
    }

    private static Variable node(String registeredName, Variable x, double scalar) {
        try (NDArray y = NDArray.scalar(x.dataType(), scalar)) {
            return x.apply(registeredName, x.graph().constant("", y));
        }
    }

    /** libnd4j's number for it among the scalar ops. */
    public abstract int opNum();

    public final double scalar() {
        return scalar;
    }

    @Override
    protected final NDArray[] run() {
        try (NDArray y = NDArray.scalar(x.dataType(), scalar)) {
            if (z == null) {
                return Ops.exec(registeredName, x, y);
            }
            Ops.exec(registeredName, Arguments.NONE, new NDArray[] {x, y}, z);
            return new NDArray[] {z};
        }
    }
}
