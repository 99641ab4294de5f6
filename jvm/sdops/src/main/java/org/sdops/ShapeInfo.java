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

    /** An index for each axis, from 0 up. Negative ones count from the end. */
    long[] locate(long[] given) {
        if (given.length == extents.length && length() > 0) {
            long[] indices = given.clone();
            for (int axis = 0; axis < indices.length; axis++) {
                if (given[axis] < -extents[axis] || given[axis] >= extents[axis]) {
                    throw new SdopsException(this + " has no element " + Arrays.toString(given) + ": axis " + axis
                            + " has " + extents[axis]);
                }
                indices[axis] += given[axis] < 0 ? extents[axis] : 0;
            }
            return indices;
        }
        if (given.length > 1 || (given.length == 0 && length() > 1)) {
            throw new SdopsException(this + " has no element " + Arrays.toString(given)
                    + ": give an index for each axis, or one in C order");
        }
        long flat = given.length == 0 ? 0 : given[0] + (given[0] < 0 ? length() : 0);
        if (flat < 0 || flat >= length()) {
            throw new SdopsException(this + " has no element " + Arrays.toString(given));
        }
        long[] indices = new long[extents.length];
        for (int axis = extents.length - 1; axis >= 0; axis--) {
            indices[axis] = flat % extents[axis];
            flat /= extents[axis];
        }
        return indices;
    }

    @Override
    public String toString() {
        return type + Arrays.toString(extents);
    }
}
