package org.sdops.nd4j;

import java.lang.ref.Reference;
import org.sdops.internal.Frame;
import org.sdops.internal.Registry;
import org.sdops.internal.Tables;

/** A call through execCustomOp. With no outputs, it works in place. */
record NamedCall(String op, View[] inputs, View[] outputs, double[] t, long[] i, boolean[] b) implements Call {
    private static final double[] NO_T = {};
    private static final long[] NO_I = {};
    private static final boolean[] NO_B = {};

    static NamedCall of(String op, View output, View... inputs) {
        return new NamedCall(op, inputs, new View[] {output}, NO_T, NO_I, NO_B);
    }

    NamedCall withT(double... values) {
        return new NamedCall(op, inputs, outputs, values, i, b);
    }

    NamedCall withI(long... values) {
        return new NamedCall(op, inputs, outputs, t, values, b);
    }

    NamedCall withB(boolean... values) {
        return new NamedCall(op, inputs, outputs, t, i, values);
    }

    @Override
    public boolean run() {
        // A build of selected ops may lack this one.
        Registry.Entry entry = Registry.OPS.get(op);
        if (entry == null) {
            return false;
        }
        try (Frame frame = new Frame()) {
            return Tables.execute(
                            frame,
                            entry.hash(),
                            tables(frame, inputs),
                            tables(frame, outputs),
                            t,
                            i,
                            b,
                            outputs.length == 0)
                    == 0;
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private static Tables tables(Frame frame, View[] views) {
        Tables tables = new Tables(views.length);
        for (int k = 0; k < views.length; k++) {
            tables.set(k, views[k].address(), false, frame.of(views[k].shapeInfo()));
        }
        return tables;
    }
}
