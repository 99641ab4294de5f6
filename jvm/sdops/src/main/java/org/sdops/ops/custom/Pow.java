package org.sdops.ops.custom;

import java.util.List;
import org.sdops.NDArray;
import org.sdops.Variable;
import org.sdops.ops.Op;

/** x to the power y, with broadcasting. */
public final class Pow extends Op {
    private NDArray x;
    private NDArray y;
    private NDArray z;

    public Pow(NDArray x, NDArray y) {
        this(x, y, null);
    }

    /** Into z, which may be x or y; or into a new array if it is null. */
    public Pow(NDArray x, NDArray y, NDArray z) {
        this.x = x;
        this.y = y;
        this.z = z;
    }

    public Pow(Variable x, Variable y) {
        super(List.of(x, y), List.of(x.pow(y)));
    }

    @Override
    public String opName() {
        return "Pow";
    }

    public String onnxName() {
        return "Pow";
    }

    /** Adds the gradients of x and y to the graph. */
    public List<Variable> doDiff(List<Variable> upstream) {
        return new PowBp(args().get(0), args().get(1), upstream.get(0)).outputVariables();
    }

    @Override
    protected NDArray[] run() {
        return new NDArray[] {z == null ? x.pow(y) : x.pow(y, z)};
    }
}
