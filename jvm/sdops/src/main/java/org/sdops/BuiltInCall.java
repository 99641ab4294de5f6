package org.sdops;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.sdops.internal.Frame;
import org.sdops.internal.Native;

/**
 * One call of a generated method of {@link Operand}. An op goes by its place in the op table, and a parameter by its
 * index in the op's schema. A parameter that is not set has its default.
 */
final class BuiltInCall<T extends Operand<T>> {
    private static final long[] NO_WORDS = {};
    private static final int WIDENED = -1;

    private final int op;
    private Operand<?>[] inputs;
    /** For each parameter: its index, a count and that many values. */
    private long[] words = NO_WORDS;

    BuiltInCall(int op, Operand<T> receiver) {
        this.op = op;
        inputs = new Operand<?>[] {receiver};
    }

    /** op(x, y). */
    static <T extends Operand<T>> T withNumber(int op, Operand<T> x, Number y) {
        return Operands.withNumber(
                x,
                Operands.number(y, (value, type) -> Native.numberForBuiltIn(op, value, type, x.dataType().number)),
                number -> new BuiltInCall<>(op, x).input(number).output());
    }

    BuiltInCall<T> input(T input) {
        inputs = Arrays.copyOf(inputs, inputs.length + 1, Operand[].class);
        inputs[inputs.length - 1] = input;
        return this;
    }

    BuiltInCall<T> inputs(List<T> others) {
        List<Operand<?>> all = new ArrayList<>(Arrays.asList(inputs));
        all.addAll(others);
        inputs = all.toArray(inputs);
        return this;
    }

    BuiltInCall<T> set(int field, long value) {
        int at = reserve(field, 1);
        words[at] = value;
        return this;
    }

    BuiltInCall<T> set(int field, boolean value) {
        return set(field, value ? 1 : 0);
    }

    BuiltInCall<T> set(int field, double value) {
        return set(field, Double.doubleToRawLongBits(value));
    }

    BuiltInCall<T> set(int field, DataType value) {
        return set(field, value.number);
    }

    BuiltInCall<T> set(int field, long[] values) {
        int at = reserve(field, values.length);
        System.arraycopy(values, 0, words, at, values.length);
        return this;
    }

    BuiltInCall<T> set(int field, int[] values) {
        return set(field, Arrays.stream(values).asLongStream().toArray());
    }

    BuiltInCall<T> set(int field, double[] values) {
        return set(
                field,
                Arrays.stream(values).mapToLong(Double::doubleToRawLongBits).toArray());
    }

    BuiltInCall<T> set(int field, String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        long[] codes = new long[bytes.length];
        Arrays.setAll(codes, i -> Byte.toUnsignedLong(bytes[i]));
        return set(field, codes);
    }

    /** Asks for a 64-bit result from integers and bools, as NumPy gives one. */
    BuiltInCall<T> widened(int field) {
        int at = reserve(field, 0);
        words[at - 1] = WIDENED;
        return this;
    }

    /** The op's first output. */
    T output() {
        return Operands.asOwn(run(1)[0]);
    }

    List<T> outputs() {
        return Arrays.stream(run(Ops.MOST_OUTPUTS)).map(Operands::<T>asOwn).toList();
    }

    /** Returns where the values go. */
    private int reserve(int field, int count) {
        int start = words.length;
        words = Arrays.copyOf(words, start + 2 + count);
        words[start] = field;
        words[start + 1] = count;
        return start + 2;
    }

    private Operand<?>[] run(int capacity) {
        try (Frame frame = new Frame()) {
            return inputs[0] instanceof Variable first
                    ? addNode(frame, first.graph(), capacity)
                    : evaluate(frame, capacity);
        }
    }

    private NDArray[] evaluate(Frame frame, int capacity) {
        ArrayHandle first = ((NDArray) inputs[0]).handleIn(frame);
        long[] from = new long[inputs.length];
        from[0] = first.address();
        for (int i = 1; i < from.length; i++) {
            from[i] = inputs[i] == null
                    ? 0
                    : ((NDArray) inputs[i]).handleIn(frame).address();
        }
        long to = frame.of(new long[capacity]);
        int count = Frame.checkNumber(
                Native.evaluateBuiltIn(op, frame.of(from), from.length, frame.of(words), words.length, to, capacity));
        long[] made = Frame.readLongs(to, Math.min(count, capacity));
        NDArray[] outputs = new NDArray[made.length];
        for (int i = 0; i < made.length; i++) {
            // It may be a view of the first input.
            outputs[i] = new NDArray(made[i], first.borrowed);
        }
        return outputs;
    }

    private Variable[] addNode(Frame frame, Graph graph, int capacity) {
        List<Variable> variables =
                Arrays.stream(inputs).map(Variable.class::cast).toList();
        long from = Variable.addressesIn(frame, variables);
        Graph.Listing node =
                (to, room) -> Native.addBuiltInNode(op, from, inputs.length, frame.of(words), words.length, to, room);
        return graph.innermostOf(variables).adoptAll(frame, capacity, node).toArray(Variable[]::new);
    }
}
