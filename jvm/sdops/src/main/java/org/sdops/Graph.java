package org.sdops;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.sdops.internal.Frame;
import org.sdops.internal.Native;
import org.sdops.internal.NativeFits;
import org.sdops.internal.Registry;

/** A formula over named arrays, as SameDiff has it. An empty name asks for a new one. */
public final class Graph extends Resource implements Serializable {
    private static final long serialVersionUID = 1L;

    /** SameDiff's .fb files, ONNX models, and TensorFlow's frozen graphs. */
    public enum Format {
        FLAT_BUFFERS,
        ONNX,
        TENSORFLOW
    }

    /**
     * Builds a branch, or the body of a loop, from its arguments. It is called once. An op belongs to the body if one
     * of its inputs does, and may read any value from outside.
     */
    @FunctionalInterface
    public interface Body {
        List<Variable> build(List<Variable> arguments);
    }

    /** The graph around a body, or null. */
    private final transient Graph outer;

    /** One object for each name, so that a renaming reaches all who hold it. */
    private final transient Map<String, Variable> byName = new HashMap<>();

    public Graph() {
        this(Native.sdGraphCreate());
    }

    private Graph(long address) {
        this(address, null);
    }

    Graph(long address, Graph outer) {
        super(new PointerHandle(address, Native::sdGraphDelete));
        this.outer = outer;
    }

    /** A name that ends in .onnx or .pb, in any case, is ONNX's or TensorFlow's, and any other SameDiff's. */
    public static Graph load(Path file) {
        try (Frame frame = new Frame()) {
            return new Graph(Native.sdGraphLoad(frame.of(file.toFile().getPath())));
        }
    }

    /**
     * Reads a model to the stream's end, such as a resource in a jar, and leaves the stream open. The memory of each
     * weight's bytes is given back once they have been read, so the model is not held twice.
     */
    public static Graph load(InputStream stream, Format format) throws IOException {
        return new Graph(Native.loadFromStream(
                Objects.requireNonNull(stream, "The stream is null"), new byte[1 << 16], format.ordinal()));
    }

    public static Graph fromBytes(byte[] bytes) {
        return fromBytes(bytes, Format.FLAT_BUFFERS);
    }

    public static Graph fromBytes(byte[] bytes, Format format) {
        // Native memory is aligned, and unlike a direct buffer it is freed at once. The extra byte gives it an address.
        try (NDArray copy = Transfers.allocate(DataType.BYTE, bytes.length + 1L);
                Frame frame = new Frame()) {
            long data = copy.handleIn(frame).data;
            Native.copy(data, bytes, bytes.length);
            return new Graph(Native.sdGraphFromBytesAs(data, bytes.length, format.ordinal()));
        }
    }

    /**
     * A name that ends in .onnx gets an ONNX model of {@link #outputs} and what they need. Any other gets the whole
     * graph in SameDiff's format, but .pb and .npy are refused. A failed save leaves the old file whole.
     */
    public void save(Path file) {
        try (Frame frame = new Frame()) {
            Frame.checkStatus(
                    Native.sdGraphSave(addressIn(frame), frame.of(file.toFile().getPath())));
        }
    }

    public byte[] toBytes() {
        return toBytes(Format.FLAT_BUFFERS);
    }

    /** What {@link #save} would write. TensorFlow's format is refused. */
    public byte[] toBytes(Format format) {
        try (Frame frame = new Frame()) {
            long wrapper =
                    frame.own(Native.sdGraphToBytesAs(addressIn(frame), format.ordinal()), Native::deleteResultWrapper);
            byte[] bytes = new byte[(int) Native.getResultWrapperSize(wrapper)];
            Native.copy(bytes, Native.getResultWrapperPointer(wrapper), bytes.length);
            return bytes;
        }
    }

    /** A value that each run is fed. An extent of -1 takes any, and with no extents any shape will do. */
    public Variable placeholder(String name, DataType type, long... shape) {
        try (Frame frame = new Frame()) {
            int rank = shape.length == 0 ? -1 : shape.length;
            return adopt(
                    frame,
                    Native.sdGraphPlaceholder(addressIn(frame), frame.of(name), type.number, frame.of(shape), rank));
        }
    }

    /** A copy of the array, which may change between runs. */
    public Variable variable(String name, NDArray value) {
        try (Frame frame = new Frame()) {
            return adopt(
                    frame,
                    Native.sdGraphVariable(
                            addressIn(frame),
                            frame.of(name),
                            value.handleIn(frame).address()));
        }
    }

    /** A copy of the array, which never changes. */
    public Variable constant(String name, NDArray value) {
        try (Frame frame = new Frame()) {
            return adopt(
                    frame,
                    Native.sdGraphConstant(
                            addressIn(frame),
                            frame.of(name),
                            value.handleIn(frame).address()));
        }
    }

    /** Adds a node of any registered op, and returns its outputs. */
    public List<Variable> apply(String op, Variable... inputs) {
        return apply(op, Arguments.NONE, inputs);
    }

    public List<Variable> apply(String op, Arguments arguments, Variable... inputs) {
        try (Frame frame = new Frame()) {
            long from = Variable.addressesIn(frame, List.of(inputs));
            return innermostOf(List.of(inputs))
                    .adoptAll(
                            frame,
                            Ops.mostOutputs(Registry.OPS.get(op)),
                            (to, capacity) -> Native.sdGraphApply(
                                    addressIn(frame),
                                    frame.of(op),
                                    from,
                                    inputs.length,
                                    arguments.copyTo(frame),
                                    to,
                                    capacity));
        }
    }

    /** The results of one branch on the operands. Only that branch runs. */
    public List<Variable> ifElse(Variable condition, List<Variable> operands, Body whenTrue, Body whenFalse) {
        return new ControlCall("if_else", joined(List.of(condition), operands), 0).addTo(this, whenTrue, whenFalse);
    }

    /**
     * Runs the body while the condition holds, at most {@code turns} times. It gets the turn's number and the states.
     * It gives the next condition, the next states, and any values to stack. The results are the last states, and the
     * stacks.
     */
    public List<Variable> loop(Variable turns, Variable condition, List<Variable> states, Body body) {
        return new ControlCall("loop", joined(List.of(turns, condition), states), states.size()).addTo(this, body);
    }

    /**
     * Runs the body for each index along the sequences' first axis. It gets the states and a slice of each sequence. It
     * gives the next states, and any values to stack. The results are the last states, and the stacks.
     */
    public List<Variable> scan(List<Variable> states, List<Variable> sequences, Body body) {
        return new ControlCall("scan", joined(states, sequences), states.size()).addTo(this, body);
    }

    private static List<Variable> joined(List<Variable> first, List<Variable> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    public Variable get(String name) {
        try (Frame frame = new Frame()) {
            return adopt(frame, Native.sdGraphFind(addressIn(frame), frame.of(name)));
        }
    }

    /** Whether {@link #get} would find the name. */
    public boolean has(String name) {
        try (Frame frame = new Frame()) {
            return Native.sdGraphHas(addressIn(frame), frame.of(name));
        }
    }

    /** Placeholders, constants and outputs too, each after those that it is computed from. */
    public List<Variable> variables() {
        try (Frame frame = new Frame()) {
            return adoptAll(frame, (to, capacity) -> Native.sdGraphVariables(addressIn(frame), to, capacity));
        }
    }

    /** The placeholders that have no default. */
    public List<Variable> inputs() {
        try (Frame frame = new Frame()) {
            return adoptAll(frame, (to, capacity) -> Native.sdGraphInputs(addressIn(frame), to, capacity));
        }
    }

    /** Chooses the outputs by their names. A saved file keeps them. */
    public void setOutputs(String... names) {
        try (Frame frame = new Frame()) {
            Frame.checkStatus(Native.sdGraphSetOutputs(addressIn(frame), frame.of(List.of(names)), names.length));
        }
    }

    /** Likewise, by their variables. */
    public void setOutputs(Variable... outputs) {
        setOutputs(Arrays.stream(outputs).map(output -> output.nameIn(this)).toArray(String[]::new));
    }

    /** The outputs that were set or that its file names, or else the results that no node reads. */
    public List<Variable> outputs() {
        try (Frame frame = new Frame()) {
            return adoptAll(frame, (to, capacity) -> Native.sdGraphOutputs(addressIn(frame), to, capacity));
        }
    }

    /**
     * Lets optimisers and fits train a float array, or freezes it. A constant that is to train becomes a variable. In a
     * pattern, * stands for any text; a pattern matches the variables, and the constants that an imported file names.
     */
    public void setTrainable(String nameOrPattern, boolean trainable) {
        try (Frame frame = new Frame()) {
            Frame.checkStatus(NativeFits.sdGraphSetTrainable(addressIn(frame), frame.of(nameOrPattern), trainable));
        }
    }

    /**
     * Sets whether dropouts drop, and batch norms use the batch's statistics, in optimisers' steps and in graphs that
     * are prepared from now on. Until this is called, the nodes that you add do so in an optimiser's steps alone, and
     * those from a file only if it was exported in training mode.
     */
    public void setTrainingMode(boolean training) {
        try (Frame frame = new Frame()) {
            Frame.checkStatus(NativeFits.sdGraphSetTrainingMode(addressIn(frame), training));
        }
    }

    /**
     * For graphs that are prepared from now on: a run is refused if all its loops and scans together would take more
     * turns. The default is a million.
     */
    public void setLoopLimit(long turns) {
        try (Frame frame = new Frame()) {
            Frame.checkStatus(Native.sdGraphSetLoopLimit(addressIn(frame), turns));
        }
    }

    /**
     * For graphs that are prepared from now on: lets float32 matrix products with a weight round both factors to
     * bfloat16, on a CPU that has instructions for those. The sums stay float32. It is off by default.
     */
    public void setBFloat16Products(boolean allowed) {
        try (Frame frame = new Frame()) {
            Frame.checkStatus(Native.sdGraphSetBFloat16Products(addressIn(frame), allowed));
        }
    }

    /**
     * Moves the variables to that GPU, and returns this graph. It then runs there, also where it was prepared before,
     * and takes feeds from any device. Its results are on the GPU. It needs a CUDA build.
     */
    public Graph toDevice(int index) {
        if (index < 0) {
            throw new SdopsException("there is no device " + index);
        }
        return moveTo(index);
    }

    /** Moves the variables back to the host, and returns this graph. */
    public Graph toHost() {
        return moveTo(ArrayHandle.HOST);
    }

    /** The index of the GPU that it has been moved to, or -1 for the host. */
    public int device() {
        try (Frame frame = new Frame()) {
            return Native.sdGraphDevice(addressIn(frame));
        }
    }

    private Graph moveTo(int device) {
        try (Frame frame = new Frame()) {
            Frame.checkStatus(Native.sdGraphTo(addressIn(frame), device));
        }
        return this;
    }

    /** The loss is the sum of all their elements. */
    public void setLosses(Variable... losses) {
        try (Frame frame = new Frame()) {
            List<String> names =
                    Arrays.stream(losses).map(loss -> loss.nameIn(this)).toList();
            Frame.checkStatus(Native.sdGraphSetLosses(addressIn(frame), frame.of(names), names.size()));
        }
    }

    public List<Variable> losses() {
        try (Frame frame = new Frame()) {
            return adoptAll(frame, (to, capacity) -> Native.sdGraphLosses(addressIn(frame), to, capacity));
        }
    }

    /** Prepares the named outputs. With no names, it prepares {@link #outputs}. */
    public PreparedGraph prepare(String... outputs) {
        return prepare(
                outputs.length > 0
                        ? List.of(outputs)
                        : outputs().stream().map(Variable::name).toList(),
                List.of());
    }

    /** Prepares the named outputs, and the gradients of the graph's loss for the named values. */
    public PreparedGraph prepare(List<String> outputs, List<String> gradients) {
        return prepare(outputs, gradients, List.of());
    }

    /** Likewise, with other losses than the graph's own. */
    public PreparedGraph prepare(List<String> outputs, List<String> gradients, List<String> losses) {
        List<String> values = List.copyOf(outputs);
        List<String> slopes = List.copyOf(gradients);
        List<String> sums = List.copyOf(losses);
        try (Frame frame = new Frame()) {
            return new PreparedGraph(
                    Native.sdGraphPrepare(
                            addressIn(frame),
                            frame.of(values),
                            values.size(),
                            frame.of(slopes),
                            slopes.size(),
                            frame.of(sums),
                            sums.size(),
                            true),
                    values,
                    slopes);
        }
    }

    long addressIn(Frame frame) {
        return ((PointerHandle) enter(frame)).address;
    }

    /** The graph to which a node with these inputs belongs: this one, or a body inside it that has one of them. */
    Graph innermostOf(List<Variable> inputs) {
        return inputs.stream().map(Variable::graph).reduce(this, (graph, other) -> other.liesIn(graph) ? other : graph);
    }

    private boolean liesIn(Graph graph) {
        return outer != null && (outer == graph || outer.liesIn(graph));
    }

    /** Runs `change`, which renames the variable, while no other thread can take either name. */
    void renaming(Variable variable, Runnable change) {
        synchronized (byName) {
            String before = variable.name();
            change.run();
            byName.remove(before);
            byName.put(variable.name(), variable);
        }
    }

    Variable adopt(Frame frame, long variable) {
        synchronized (byName) {
            String name = Frame.readText(Native.sdVariableName(frame.own(variable, Native::sdVariableDelete)));
            return byName.computeIfAbsent(name, key -> new Variable(this, key));
        }
    }

    /** A native call that fills in as many variables as fit, and returns how many there are. */
    interface Listing {
        int fill(long variables, int capacity);
    }

    private List<Variable> adoptAll(Frame frame, Listing listing) {
        return adoptAll(frame, Frame.checkNumber(listing.fill(0, 0)), listing);
    }

    List<Variable> adoptAll(Frame frame, int capacity, Listing listing) {
        long room = frame.of(new long[capacity]);
        int count = Math.min(capacity, Frame.checkNumber(listing.fill(room, capacity)));
        List<Variable> variables = new ArrayList<>();
        for (long variable : Frame.readLongs(room, count)) {
            variables.add(adopt(frame, variable));
        }
        return List.copyOf(variables);
    }

    private Object writeReplace() {
        return new SerialGraph(toBytes());
    }

    /** A graph as Java serialises it: its .fb file. */
    private record SerialGraph(byte[] file) implements Serializable {
        private Object readResolve() {
            return fromBytes(file);
        }
    }
}
