package org.sdops.nd4j.backend;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** An array's slices along some dimensions, as the rows of a matrix. */
final class Slices {
    /** The array, with the slices' axes last. */
    private final INDArray ordered;

    private final long length;

    Slices(INDArray array, int... dimensions) {
        Nd4j.getCompressor().autoDecompress(array);
        long axes = ShapeInfos.axesOf(array, dimensions);
        int[] order = IntStream.range(0, array.rank())
                .boxed()
                .sorted(Comparator.comparing(axis -> axes >> axis & 1))
                .mapToInt(axis -> axis)
                .toArray();
        ordered = array.rank() < 2 ? array : array.permute(order);
        length = Arrays.stream(ordered.shape())
                .skip(array.rank() - Long.bitCount(axes))
                .reduce(1, Math::multiplyExact);
    }

    /** A vector's slices are its elements. */
    static Slices orElements(INDArray array, int[] dimensions) {
        return array.rank() == 1 ? new Slices(array.reshape(array.length(), 1), 1) : new Slices(array, dimensions);
    }

    long count() {
        return ordered.length() / length;
    }

    /** It is a copy unless strides can express it. */
    INDArray rows() {
        return ordered.reshape('c', count(), length);
    }

    void assign(INDArray rows) {
        ordered.assign(rows.reshape('c', ordered.shape()));
    }
}
