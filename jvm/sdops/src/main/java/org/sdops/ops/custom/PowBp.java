package org.sdops.ops.custom;

import java.util.List;
import org.sdops.Arguments;
import org.sdops.NDArray;
import org.sdops.Ops;
import org.sdops.Variable;
import org.sdops.ops.Op;

/** The gradients of x^y under the upstream gradient g, in the shapes of x and y, in one pass. */
public final class PowBp extends Op {
    private static final String NAME = "Pow_bp";

    private NDArray[] inputs;
    private NDArray[] outputs;

    public PowBp(NDArray x, NDArray y, NDArray g) {
        inputs = new NDArray[] {x, y, g};
    }

    /** Into given arrays. A gradient whose array is null is not computed. */
    public PowBp(NDArray x, NDArray y, NDArray g, NDArray dx, NDArray dy) {
        this(x, y, g);
        outputs = new NDArray[] {dx, dy};
    }

    public PowBp(Variable x, Variable y, Variable g) {
        super(List.of(x, y, g), x.graph().apply(NAME, x, y, g));
    }

    @Override
    public String opName() {
        return NAME;
    }

    @Override
    protected NDArray[] run() {
        if (outputs == null) {
            return Ops.exec(NAME, inputs);
        }
        Ops.exec(NAME, Arguments.NONE.withB(outputs[0] != null, outputs[1] != null), inputs, outputs);
        return outputs.clone();
    }
}
