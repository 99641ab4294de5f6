package org.sdops;

import java.util.Arrays;
import java.util.Set;
import org.sdops.internal.Frame;
import org.sdops.internal.Native;
import org.sdops.internal.Registry;
import org.sdops.internal.Tables;

/** Runs any registered op by name. */
public final class Ops {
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
        Registry.Entry op = find(name);
        try (Frame frame = new Frame()) {
            ArrayHandle[] from = enter(frame, inputs);
            long[] shapes = tablesOf(from).outputShapes(frame, op.hash(), arguments.t, arguments.i, arguments.b);
            boolean takesWishes = name.endsWith("_bp") && op.outputs() == 2;
            NDArray[] outputs = new NDArray[shapes.length];
            try {
                for (int i = 0; i < outputs.length; i++) {
                    if (!takesWishes || i >= arguments.b.length || arguments.b[i]) {
                        outputs[i] = new NDArray(Native.sdArrayAllocate(shapes[i], deviceOf(from, op)), null);
                    }
                }
                run(frame, op, arguments, from, enter(frame, outputs));
            } catch (RuntimeException refusal) {
                Arrays.stream(outputs).filter(output -> output != null).forEach(NDArray::close);
                throw refusal;
            }
            return outputs;
        }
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

    static Registry.Entry find(String name) {
        Registry.Entry op = Registry.OPS.get(name);
        if (op == null) {
            throw new SdopsException("unknown op '" + name + "'");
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
        return frame.of(Arrays.stream(arrays)
                .mapToLong(array -> array == null ? 0 : array.address())
                .toArray());
    }

    private static boolean anyTracked(ArrayHandle[] arrays) {
        for (ArrayHandle array : arrays) {
            if (array != null && array.isTracked()) {
                return true;
            }
        }
        return false;
    }

    /** The first GPU among the operands. Any further inputs list axes. */
    private static int deviceOf(ArrayHandle[] inputs, Registry.Entry op) {
        for (int i = 0; i < (op.inputs() < 0 ? inputs.length : op.inputs()); i++) {
            if (inputs[i].device != ArrayHandle.HOST) {
                return inputs[i].device;
            }
        }
        return ArrayHandle.HOST;
    }
}
