package org.sdops;

/**
 * A part of one axis, for {@link Operand#get}, as Python's {@code begin:end:step} or a single index. Negative places
 * count from the end, and a range is cut to fit. It is immutable.
 */
public final class AxisRange {
    private final Long begin;
    private final Long end;
    private final long step;
    private final boolean single;

    private AxisRange(Long begin, Long end, long step, boolean single) {
        this.begin = begin;
        this.end = end;
        this.step = step;
        this.single = single;
    }

    /** The whole axis. */
    public static AxisRange all() {
        return new AxisRange(null, null, 1, false);
    }

    /** From begin up to end, which is left out. */
    public static AxisRange range(long begin, long end) {
        return new AxisRange(begin, end, 1, false);
    }

    /** From begin on. */
    public static AxisRange from(long begin) {
        return new AxisRange(begin, null, 1, false);
    }

    /** One place. The axis goes. */
    public static AxisRange at(long index) {
        return new AxisRange(index, index + 1, 1, true);
    }

    /** Every so many places. A negative step walks backwards. */
    public AxisRange step(long places) {
        return single ? this : new AxisRange(begin, end, places, false);
    }

    /** strided_slice's arguments. */
    static Arguments arguments(AxisRange... ranges) {
        int count = ranges.length;
        long[] words = new long[5 + 3 * count];
        for (int axis = 0; axis < count; axis++) {
            AxisRange range = ranges[axis];
            words[0] |= range.begin == null ? 1L << axis : 0;
            words[2] |= range.end == null ? 1L << axis : 0;
            words[4] |= range.single ? 1L << axis : 0;
            words[5 + axis] = range.begin == null ? 0 : range.begin;
            words[5 + count + axis] = range.end == null ? 0 : range.end;
            words[5 + 2 * count + axis] = range.step;
        }
        return Arguments.NONE.withI(words);
    }
}
