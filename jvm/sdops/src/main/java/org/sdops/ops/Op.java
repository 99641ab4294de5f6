package org.sdops.ops;

import java.util.List;
import org.sdops.NDArray;
import org.sdops.Variable;

/**
 * An op as an object, as ND4J has them. One made on arrays runs when {@link #exec} is called. One made on a graph's
 * variables adds its node at once.
 */
public abstract class Op {
    private final List<Variable> inputs;
    private final List<Variable> outputs;

    /** On arrays. */
    protected Op() {
        this(null, null);
    }

    protected Op(List<Variable> inputs, List<Variable> outputs) {
        this.inputs = inputs;
        this.outputs = outputs;
    }

    public abstract String opName();

    /** Runs it, and returns its outputs: the given arrays, or else new ones. */
    public final NDArray[] exec() {
        if (inputs != null) {
            throw new IllegalStateException(opName() + " was made on variables, so it runs with its graph");
        }
        return run();
    }

    public final List<Variable> args() {
        return onVariables(inputs);
    }

    public final List<Variable> outputVariables() {
        return onVariables(outputs);
    }

    public final Variable outputVariable() {
        return outputVariables().get(0);
    }

    protected abstract NDArray[] run();

    private List<Variable> onVariables(List<Variable> variables) {
        if (variables == null) {
            throw new IllegalStateException(opName() + " was made on arrays, so it has no variables");
        }
        return variables;
    }
}
