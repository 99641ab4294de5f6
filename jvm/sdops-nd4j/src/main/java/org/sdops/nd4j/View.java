package org.sdops.nd4j;

import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.cpu.nativecpu.buffer.BaseCpuDataBuffer;

/** An ND4J array's elements in native memory, under its own shapeInfo or another. It keeps the array reachable. */
record View(INDArray array, long[] shapeInfo) {
    /** Null if sdops cannot read the array where it lies. */
    static View of(INDArray array) {
        boolean plain = array != null && !array.isCompressed() && !array.isS() && !array.wasClosed();
        return plain ? new View(array, array.shapeInfoJava()) : null;
    }

    /** Null unless the array has elements, in these extents, give or take axes of extent 1. */
    static View of(INDArray array, long[] extents) {
        View whole = of(array);
        if (whole == null || array.isEmpty()) {
            return null;
        }
        long[] own = array.shape();
        if (Arrays.equals(own, extents)) {
            return whole;
        }
        long[] strides = new long[extents.length];
        int next = 0;
        long length = 1;
        for (int axis = 0; axis < extents.length; axis++) {
            if (extents[axis] == 1) {
                continue;
            }
            while (next < own.length && own[next] == 1) {
                next++;
            }
            if (next == own.length || own[next] != extents[axis]) {
                return null;
            }
            strides[axis] = array.stride(next++);
            length *= extents[axis];
        }
        return length == array.length() ? whole.with(extents, strides) : null;
    }

    /** This view's first element, at each position of a shape. */
    View repeated(long[] extents) {
        return with(extents, new long[extents.length]);
    }

    private View with(long[] extents, long[] strides) {
        int rank = extents.length;
        long[] words = new long[2 * rank + 4];
        words[0] = rank;
        System.arraycopy(extents, 0, words, 1, rank);
        System.arraycopy(strides, 0, words, 1 + rank, rank);
        words[2 * rank + 1] = shapeInfo[2 * (int) shapeInfo[0] + 1];
        words[2 * rank + 3] = 'c';
        return new View(array, words);
    }

    DataType type() {
        return array.dataType();
    }

    /** The first element. For a view, data().address() would be its parent's. */
    long address() {
        return array.isEmpty()
                ? 0
                : ((BaseCpuDataBuffer) array.data())
                        .getOpaqueDataBuffer()
                        .primaryBuffer()
                        .address();
    }

    /** The elements from the first to the last, with the gaps between them. */
    long reach() {
        int rank = (int) shapeInfo[0];
        long reach = 1;
        for (int axis = 1; axis <= rank; axis++) {
            reach += (shapeInfo[axis] - 1) * shapeInfo[rank + axis];
        }
        return reach;
    }
}
