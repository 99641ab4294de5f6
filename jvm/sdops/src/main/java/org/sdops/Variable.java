package org.sdops;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.sdops.internal.Frame;
import org.sdops.internal.Native;
import org.sdops.internal.NativeFits;

/** A named value in a graph. It holds no native memory, and can be used until its graph closes. */
public final class Variable implements Operand<Variable> {
    /** With SameDiff's names. An ARRAY is an op's output. */
    public enum Type {
        VARIABLE,
        CONSTANT,
        ARRAY,
        PLACEHOLDER
    }

    /** Whether optimisers and fits change a value. */
    public enum Training {
        TRAINED,
        FROZEN,
        /** An imported array whose use does not tell whether it is a parameter. They refuse to start on it. */
        UNDECIDED
    }

    private final Graph graph;
    private volatile String name;

    Variable(Graph graph, String name) {
        this.graph = graph;
        this.name = name;
    }

    public Graph graph() {
        return graph;
    }

    public String name() {
        return name;
    }

    /** Gives it another name, and returns it. A variable that came from a file keeps its name. */
    public synchronized Variable rename(String newName) {
        graph.renaming(this, () -> {
            try (Frame frame = new Frame()) {
                Frame.checkStatus(Native.sdVariableRename(addressIn(frame), frame.of(newName)));
            }
            name = newName;
        });
        return this;
    }

    /** FROZEN for all but float variables. {@link Graph#setTrainable} changes it. */
    public Training training() {
        try (Frame frame = new Frame()) {
            return Training.values()[Frame.checkNumber(NativeFits.sdVariableTraining(addressIn(frame)))];
        }
    }

    public Type type() {
        try (Frame frame = new Frame()) {
            return Type.values()[Frame.checkNumber(Native.sdVariableType(addressIn(frame)))];
        }
    }

    @Override
    public DataType dataType() {
        try (Frame frame = new Frame()) {
            return DataType.withNumber(Frame.checkNumber(Native.sdVariableDataType(addressIn(frame))));
        }
    }

    /** As far as it is known before a run, with -1 for any extent. It is empty if the rank is unknown. */
    public Optional<long[]> shape() {
        try (Frame frame = new Frame()) {
            long variable = addressIn(frame);
            int rank = Native.sdVariableExtents(variable, 0, 0);
            if (rank < 0) {
                return Optional.empty();
            }
            long extents = frame.of(new long[rank]);
            Frame.checkNumber(Native.sdVariableExtents(variable, extents, rank));
            return Optional.of(Frame.readLongs(extents, rank));
        }
    }

    /** A view of a variable's own array, which may be updated in place between runs; or a copy of a constant's. */
    public NDArray value() {
        try (Frame frame = new Frame()) {
            return new NDArray(Native.sdVariableValue(addressIn(frame)), null);
        }
    }

    /** Gives a variable a copy of an array of its type and shape, on that array's device. */
    public void setValue(NDArray value) {
        try (Frame frame = new Frame()) {
            Frame.checkStatus(Native.sdVariableSetValue(
                    addressIn(frame), value.handleIn(frame).address()));
        }
    }

    @Override
    public Variable apply(String op, Arguments arguments) {
        return graph.apply(op, arguments, this).get(0);
    }

    @Override
    public Variable apply(String op, Variable y) {
        return graph.apply(op, this, y).get(0);
    }

    @Override
    public Variable apply(String op, Arguments arguments, List<Variable> others) {
        return applyForAll(op, arguments, others).get(0);
    }

    @Override
    public List<Variable> applyForAll(String op, Arguments arguments, List<Variable> others) {
        return graph.apply(
                op, arguments, Stream.concat(Stream.of(this), others.stream()).toArray(Variable[]::new));
    }

    @Override
    public List<Variable> differentiate(List<Variable> xs) {
        try (Frame frame = new Frame()) {
            return graph.adoptAll(frame, xs.size(), (to, count) -> {
                Frame.checkStatus(
                        NativeFits.sdVariableDifferentiate(addressIn(frame), addressesIn(frame, xs), count, to));
                return count;
            });
        }
    }

    @Override
    public Variable hessianTimes(Variable x, Variable vector) {
        try (Frame frame = new Frame()) {
            return graph.adopt(
                    frame,
                    NativeFits.sdVariableHessianTimes(addressIn(frame), x.addressIn(frame), vector.addressIn(frame)));
        }
    }

    @Override
    public Variable hessian(Variable x) {
        try (Frame frame = new Frame()) {
            return graph.adopt(frame, NativeFits.sdVariableHessian(addressIn(frame), x.addressIn(frame)));
        }
    }

    /** The number becomes a constant of the graph, which stays there, unused, if the op is refused. */
    @Override
    public Variable apply(String op, Number y) {
        return Operands.withNumber(this, Operands.number(op, y, dataType()), number -> apply(op, number));
    }

    @Override
    public String toString() {
        return name;
    }

    String nameIn(Graph user) {
        if (user != graph) {
            throw new SdopsException("'" + name + "' belongs to another graph");
        }
        return name;
    }

    static long addressesIn(Frame frame, List<Variable> variables) {
        return frame.of(variables.stream()
                .mapToLong(variable -> variable.addressIn(frame))
                .toArray());
    }

    /** An SdVariable that lives as long as the frame. */
    synchronized long addressIn(Frame frame) {
        return frame.own(Native.sdGraphFind(graph.addressIn(frame), frame.of(name)), Native::sdVariableDelete);
    }
}
