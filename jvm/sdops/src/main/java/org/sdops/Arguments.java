package org.sdops;

import java.util.Arrays;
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

    /** reshape's: the order, and then the extents. */
    static Arguments newExtents(long[] extents) {
        return joined(new long[] {-'c'}, extents);
    }

    /** strided_slice's: five masks, and then the lists. */
    static Arguments ranges(long[] begin, long[] end, long[] steps) {
        if (begin.length != end.length || begin.length != steps.length) {
            throw new SdopsException("begin, end and steps must have one length");
        }
        return joined(new long[5], begin, end, steps);
    }

    /** For an op on an image's windows, with no dilation. */
    static Arguments window(long[] first, long[] second, long[] third, long own) {
        if (first.length != 2 || second.length != 2 || third.length != 2) {
            throw new SdopsException("each list must have a number for the height and the width");
        }
        return joined(first, second, third, new long[] {1, 1, 0, own});
    }

    static Arguments joined(long[]... lists) {
        return NONE.withI(Arrays.stream(lists).flatMapToLong(Arrays::stream).toArray());
    }

    /** An SdArguments. Its counts are padded to a word each, which on a little-endian machine is a long. */
    long copyTo(Frame frame) {
        return frame.of(new long[] {frame.of(t), t.length, frame.of(i), i.length, frame.of(b), b.length, 0, 0});
    }
}
