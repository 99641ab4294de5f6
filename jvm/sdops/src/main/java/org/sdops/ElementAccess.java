package org.sdops;

import org.sdops.internal.Frame;
import org.sdops.internal.Native;

/** The methods of {@link NDArray} that read, compare and set its elements. */
public sealed interface ElementAccess permits NDArray {
    /** All elements in C order, cast as by castTo. */
    default double[] toDoubleVector() {
        return Transfers.read(self(), DataType.DOUBLE, double[]::new, Native::copy);
    }

    /** Likewise, as float. */
    default float[] toFloatVector() {
        return Transfers.read(self(), DataType.FLOAT, float[]::new, Native::copy);
    }

    /** Likewise, as long. */
    default long[] toLongVector() {
        return Transfers.read(self(), DataType.LONG, long[]::new, Native::copy);
    }

    /** Likewise, as int. */
    default int[] toIntVector() {
        return Transfers.read(self(), DataType.INT, int[]::new, Native::copy);
    }

    /** Likewise, as boolean. */
    default boolean[] toBooleanVector() {
        return Transfers.read(self(), DataType.BOOL, boolean[]::new, Native::copy);
    }

    /**
     * The element with an index for each axis, or with one index in C order. Negative indices count from the end, and
     * an array of one element needs none.
     */
    default double getDouble(long... indices) {
        try (NDArray element = element(indices)) {
            return element.toDoubleVector()[0];
        }
    }

    /** Likewise, as long. */
    default long getLong(long... indices) {
        try (NDArray element = element(indices)) {
            return element.toLongVector()[0];
        }
    }

    /** Sets the element that getDouble would give, and returns this array. */
    default NDArray putScalar(long[] indices, Number value) {
        try (NDArray element = element(indices)) {
            element.assign(value);
        }
        return self();
    }

    /** Likewise, with one index in C order. */
    default NDArray putScalar(long index, Number value) {
        return putScalar(new long[] {index}, value);
    }

    /** Likewise, in a matrix. */
    default NDArray putScalar(long row, long column, Number value) {
        return putScalar(new long[] {row, column}, value);
    }

    /** The rows of a matrix. */
    default double[][] toDoubleMatrix() {
        return Transfers.rows(self().shapeInfo(), this::toDoubleVector, double[][]::new, double[]::new);
    }

    /** Likewise, as float. */
    default float[][] toFloatMatrix() {
        return Transfers.rows(self().shapeInfo(), this::toFloatVector, float[][]::new, float[]::new);
    }

    /**
     * Whether the shapes are the same, and each element equals the other's or is within absolute + relative times its
     * size. A NaN is close to nothing.
     */
    default boolean allClose(NDArray other, double relative, double absolute) {
        try (Frame frame = new Frame()) {
            long own = self().handleIn(frame).address();
            return Frame.checkNumber(Native.allClose(own, other.handleIn(frame).address(), relative, absolute)) != 0;
        }
    }

    /** Likewise, with NumPy's tolerances of 1e-5 and 1e-8. */
    default boolean allClose(NDArray other) {
        return allClose(other, 1e-5, 1e-8);
    }

    private NDArray self() {
        return (NDArray) this;
    }

    private NDArray element(long[] given) {
        long[] indices = self().shapeInfo().locate(given);
        try (Scope scope = Scope.open()) {
            NDArray view = self().broadcast(self().shape());
            for (int axis = 0; axis < indices.length; axis++) {
                view = view.slice(axis, indices[axis], 1, 1);
            }
            return scope.keep(view);
        }
    }
}
