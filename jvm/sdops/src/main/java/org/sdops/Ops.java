package org.sdops;

import java.nio.Buffer;
import java.util.Arrays;
import java.util.Set;
import org.sdops.internal.Frame;
import org.sdops.internal.Native;
import org.sdops.internal.Registry;
import org.sdops.internal.Tables;

/** Runs any registered op by name. */
public final class Ops {
    /** The C API's limit. */
    static final int MOST_OUTPUTS = 1024;

    private Ops() {}

    /** Every name and synonym. */
    public static Set<String> names() {
        return Registry.OPS.keySet();
    }

    /** Runs into new arrays. */
    public static NDArray[] exec(String name, NDArray... inputs) {
        return exec(name, Arguments.NONE, inputs);
    }

    /** Runs into new arrays. A gradient that a B argument says is not wanted is null. */
    public static NDArray[] exec(String name, Arguments arguments, NDArray... inputs) {
        return evaluate(name, arguments, false, inputs);
    }

    /** Runs into the given arrays, which may be or overlap the inputs. An unwanted gradient may be null. */
    public static void exec(String name, Arguments arguments, NDArray[] inputs, NDArray... outputs) {
        Registry.Entry op = find(name);
        try (Frame frame = new Frame()) {
            ArrayHandle[] from = enter(frame, inputs);
            ArrayHandle[] to = enter(frame, outputs);
            if (anyTracked(from) && !anyTracked(to)) {
                throw new SdopsException(
                        name + ": a call on a tracked array cannot be recorded in place or into a given array");
            }
            run(frame, op, arguments, from, to);
        }
    }

    /** With views, an op that can give views of its first input does. */
    static NDArray[] evaluate(String name, Arguments arguments, boolean views, NDArray... inputs) {
        Registry.Entry op = find(name);
        try (Frame frame = new Frame()) {
            ArrayHandle[] from = enter(frame, inputs);
            int capacity = mostOutputs(op);
            long to = frame.of(new long[capacity]);
            int count = Frame.checkNumber(Native.sdEvaluate(
                    op.hash(), addresses(frame, from), from.length, arguments.copyTo(frame), views, to, capacity));
            Buffer borrowed = views ? from[0].borrowed : null;
            long[] made = Frame.readLongs(to, count);
            NDArray[] outputs = new NDArray[count];
            Arrays.setAll(outputs, i -> made[i] == 0 ? null : new NDArray(made[i], borrowed));
            return outputs;
        }
    }

    /** An unknown op is left for the library to refuse. */
    static int mostOutputs(Registry.Entry op) {
        return op == null || op.outputs() < 0 ? MOST_OUTPUTS : op.outputs();
    }

    static Registry.Entry find(String name) {
        Registry.Entry op = Registry.OPS.get(name);
        if (op == null) {
            // The library's refusal suggests a name.
            try (Frame frame = new Frame()) {
                Frame.checkStatus(Native.requireOp(frame.of(name)));
            }
        }
        return op;
    }

    /** execCustomOp sees only pointers, so a call that has to do with the tape goes by the arrays' handles. */
    private static void run(
            Frame frame, Registry.Entry op, Arguments arguments, ArrayHandle[] inputs, ArrayHandle[] outputs) {
        if (!anyTracked(inputs) && !anyTracked(outputs)) {
            Frame.checkStatus(Tables.execute(
                    frame,
                    op.hash(),
                    tablesOf(inputs),
                    tablesOf(outputs),
                    arguments.t,
                    arguments.i,
                    arguments.b,
                    false));
            return;
        }
        Frame.checkStatus(Native.sdExecute(
                op.hash(),
                addresses(frame, inputs),
                inputs.length,
                addresses(frame, outputs),
                outputs.length,
                arguments.copyTo(frame)));
        Arrays.stream(outputs)
                .filter(output -> output != null && !output.isTracked())
                .forEach(ArrayHandle::noticeTracking);
    }

    private static ArrayHandle[] enter(Frame frame, NDArray[] arrays) {
        ArrayHandle[] handles = new ArrayHandle[arrays.length];
        for (int i = 0; i < arrays.length; i++) {
            handles[i] = arrays[i] == null ? null : arrays[i].handleIn(frame);
        }
        return handles;
    }

    private static Tables tablesOf(ArrayHandle[] arrays) {
        Tables tables = new Tables(arrays.length);
        for (int i = 0; i < arrays.length; i++) {
            if (arrays[i] != null) {
                tables.set(i, arrays[i].data, arrays[i].device != ArrayHandle.HOST, arrays[i].shapeAddress);
            }
        }
        return tables;
    }

    private static long addresses(Frame frame, ArrayHandle[] arrays) {
        long[] addresses = new long[arrays.length];
        for (int i = 0; i < arrays.length; i++) {
            addresses[i] = arrays[i] == null ? 0 : arrays[i].address();
        }
        return frame.of(addresses);
    }

    private static boolean anyTracked(ArrayHandle[] arrays) {
        for (ArrayHandle array : arrays) {
            if (array != null && array.isTracked()) {
                return true;
            }
        }
        return false;
    }
}
