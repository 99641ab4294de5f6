package org.sdops;

import java.util.Arrays;
import org.sdops.internal.Frame;

/** An op's arguments beside its arrays: floats, integers and booleans. {@code Arguments.NONE.withI(0, 1)} has two. */
public final class Arguments {
    public static final Arguments NONE = new Arguments(new double[0], new long[0], new boolean[0], new int[0]);

    final double[] t;
    final long[] i;
    final boolean[] b;
    private final int[] types;

    private Arguments(double[] t, long[] i, boolean[] b, int[] types) {
        this.t = t;
        this.i = i;
        this.b = b;
        this.types = types;
    }

    public Arguments withT(double... values) {
        return new Arguments(values.clone(), i, b, types);
    }

    public Arguments withI(long... values) {
        return new Arguments(t, values.clone(), b, types);
    }

    public Arguments withB(boolean... values) {
        return new Arguments(t, i, values.clone(), types);
    }

    /** Asks for a 64-bit result from integers and bools, as NumPy gives one. The ops by themselves keep their types. */
    Arguments widening(DataType x, DataType y) {
        boolean unsigned = x.isUnsigned() || y.isUnsigned();
        boolean signed = x.isSigned() || y.isSigned();
        // Only a float holds both a signed type and UINT64.
        if (x.isFloat() || y.isFloat() || (signed && (x == DataType.UINT64 || y == DataType.UINT64))) {
            return this;
        }
        return new Arguments(t, i, b, new int[] {(unsigned && !signed ? DataType.UINT64 : DataType.LONG).number});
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
        long d = types.length == 0 ? 0 : frame.of(types);
        return frame.of(
                new long[] {frame.of(t), t.length, frame.of(i), i.length, frame.of(b), b.length, d, types.length});
    }
}
