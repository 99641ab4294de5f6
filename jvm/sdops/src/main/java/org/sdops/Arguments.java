package org.sdops;

import org.sdops.internal.Frame;

/** An op's arguments beside its arrays: floats, integers and booleans. {@code Arguments.NONE.withI(0, 1)} has two. */
public final class Arguments {
    public static final Arguments NONE = new Arguments(new double[0], new long[0], new boolean[0]);

    private static final int[] NO_TYPES = {};

    final double[] t;
    final long[] i;
    final boolean[] b;

    private Arguments(double[] t, long[] i, boolean[] b) {
        this.t = t;
        this.i = i;
        this.b = b;
    }

    public Arguments withT(double... values) {
        return new Arguments(values.clone(), i, b);
    }

    public Arguments withI(long... values) {
        return new Arguments(t, values.clone(), b);
    }

    public Arguments withB(boolean... values) {
        return new Arguments(t, i, values.clone());
    }

    long copyTo(Frame frame) {
        return frame.argumentsOf(t, i, b, NO_TYPES);
    }
}
