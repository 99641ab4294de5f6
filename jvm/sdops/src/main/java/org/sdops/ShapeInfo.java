package org.sdops;

import java.util.Arrays;
import org.sdops.internal.Frame;

/** An array's type, extents and strides, in libnd4j's encoding. */
record ShapeInfo(DataType type, long[] extents, long[] strides, long length, char order, boolean contiguous) {
    private static final long EMPTY = 8;

    static ShapeInfo at(long address) {
        int rank = (int) Frame.readLongs(address, 1)[0];
        long[] words = Frame.readLongs(address, 2 * rank + 4);
        long[] extents = Arrays.copyOfRange(words, 1, 1 + rank);
        long extras = words[2 * rank + 1];
        long length = (extras & EMPTY) == 0 ? 1 : 0;
        for (long extent : extents) {
            length *= extent;
        }
        return new ShapeInfo(
                DataType.withExtras(extras & ~EMPTY),
                extents,
                Arrays.copyOfRange(words, 1 + rank, 1 + 2 * rank),
                length,
                (char) words[2 * rank + 3],
                words[2 * rank + 2] == 1);
    }

    /** The words of a dense array in C order. The native side checks the extents. */
    static long[] dense(DataType type, long[] extents) {
        int rank = extents.length;
        long[] words = new long[2 * rank + 4];
        words[0] = rank;
        long stride = 1;
        for (int axis = rank - 1; axis >= 0; axis--) {
            words[1 + axis] = extents[axis];
            words[1 + rank + axis] = stride;
            stride *= words[1 + axis];
        }
        words[2 * rank + 1] = type.extras;
        words[2 * rank + 3] = 'c';
        return words;
    }

    @Override
    public String toString() {
        return type + Arrays.toString(extents);
    }
}
