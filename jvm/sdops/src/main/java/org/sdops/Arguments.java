package org.sdops;

import org.sdops.internal.Frame;

/** An op's arguments beside its arrays: floats, integers and booleans. {@code Arguments.NONE.withI(0, 1)} has two. */
public final class Arguments {
    public static final Arguments NONE = new Arguments(new double[0], new long[0], new boolean[0]);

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

    /** An SdArguments. Its counts are padded to a word each, which on a little-endian machine is a long. */
    long copyTo(Frame frame) {
        return frame.of(new long[] {frame.of(t), t.length, frame.of(i), i.length, frame.of(b), b.length, 0, 0});
    }
}
