package org.sdops;

import java.io.Serializable;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.sdops.internal.Frame;
import org.sdops.internal.Native;
import org.sdops.internal.NativeFits;

/**
 * A typed, strided window on native memory. Views share its elements, and the memory is freed with the last of them.
 * Negative axes count from the end.
 */
public final class NDArray extends Resource implements Operand<NDArray>, ElementAccess, InPlaceOps, Serializable {
    private static final long serialVersionUID = 1L;

    /** Takes over an SdArray. */
    NDArray(long address, Buffer borrowed) {
        super(new ArrayHandle(address, borrowed));
    }

    /** A new array from a copy of its values in C order. With no shape, it is a vector. */
    public static NDArray create(double[] data, long... shape) {
        return Transfers.create(
                DataType.DOUBLE, data.length, shape, (target, bytes) -> Native.copy(target, data, bytes));
    }

    public static NDArray create(float[] data, long... shape) {
        return Transfers.create(
                DataType.FLOAT, data.length, shape, (target, bytes) -> Native.copy(target, data, bytes));
    }

    public static NDArray create(long[] data, long... shape) {
        return Transfers.create(DataType.LONG, data.length, shape, (target, bytes) -> Native.copy(target, data, bytes));
    }

    public static NDArray create(int[] data, long... shape) {
        return Transfers.create(DataType.INT, data.length, shape, (target, bytes) -> Native.copy(target, data, bytes));
    }

    public static NDArray create(short[] data, long... shape) {
        return Transfers.create(
                DataType.SHORT, data.length, shape, (target, bytes) -> Native.copy(target, data, bytes));
    }

    public static NDArray create(byte[] data, long... shape) {
        return Transfers.create(DataType.BYTE, data.length, shape, (target, bytes) -> Native.copy(target, data, bytes));
    }

    public static NDArray create(boolean[] data, long... shape) {
        return Transfers.create(DataType.BOOL, data.length, shape, (target, bytes) -> Native.copy(target, data, bytes));
    }

    /** A matrix from a copy of its rows. */
    public static NDArray create(double[][] rows) {
        return NestedArrays.copyOf(rows);
    }

    /** Likewise, in FLOAT. */
    public static NDArray create(float[][] rows) {
        return NestedArrays.copyOf(rows);
    }

    /**
     * Likewise from any other nested arrays of a primitive type, such as an {@code int[][][]}. The arrays of each level
     * must have one length.
     */
    public static NDArray create(Object[] nested) {
        return NestedArrays.copyOf(nested);
    }

    /** start, start + step, ... up to the limit, which is left out. */
    public static NDArray arange(DataType type, double start, double limit, double step) {
        return new NDArray(NativeFits.sdArrayArange(type.number, start, limit, step), null);
    }

    /** So many evenly spaced numbers, with both ends exactly. */
    public static NDArray linspace(DataType type, double first, double last, long count) {
        return new NDArray(NativeFits.sdArrayLinspace(type.number, first, last, count), null);
    }

    /** The identity matrix. */
    public static NDArray eye(DataType type, long size) {
        return new NDArray(NativeFits.sdArrayEye(type.number, size), null);
    }

    public static NDArray zeros(DataType type, long... shape) {
        return Transfers.allocate(type, shape).assign(0);
    }

    public static NDArray ones(DataType type, long... shape) {
        return Transfers.allocate(type, shape).assign(1);
    }

    /** An array of rank 0. */
    public static NDArray scalar(DataType type, Number value) {
        return Transfers.allocate(type).assign(value);
    }

    /**
     * Borrows the remaining elements of a direct buffer in the native byte order, with no copy. With no shape, it is a
     * vector.
     */
    public static NDArray wrap(Buffer buffer, long... shape) {
        return Transfers.wrap(buffer, Transfers.typeOf(buffer), shape);
    }

    /** Likewise, with the bytes read as any type. */
    public static NDArray wrap(ByteBuffer buffer, DataType type, long... shape) {
        return Transfers.wrap(buffer, type, shape);
    }

    /** Reads NumPy's .npy format. */
    public static NDArray load(Path file) {
        try (Frame frame = new Frame()) {
            return new NDArray(Native.sdArrayLoad(frame.of(file.toFile().getPath())), null);
        }
    }

    /** Writes NumPy's .npy format. A failed save leaves the old file whole. */
    public void save(Path file) {
        try (Frame frame = new Frame()) {
            Frame.checkStatus(Native.sdArraySave(
                    handleIn(frame).address(), frame.of(file.toFile().getPath())));
        }
    }

    @Override
    public DataType dataType() {
        return shapeInfo().type();
    }

    public int rank() {
        return shapeInfo().extents().length;
    }

    public long length() {
        return shapeInfo().length();
    }

    public long[] shape() {
        return shapeInfo().extents().clone();
    }

    /** In elements. */
    public long[] stride() {
        return shapeInfo().strides().clone();
    }

    public long size(int axis) {
        if (axis < -rank() || axis >= rank()) {
            throw new SdopsException("axis " + axis + " is out of range for rank " + rank());
        }
        return shapeInfo().extents()[axis < 0 ? axis + rank() : axis];
    }

    /** A view of count elements along the axis, from index first, step apart. A negative step walks backwards. */
    public NDArray slice(int axis, long first, long count, long step) {
        return derive((frame, array) -> Native.sdArraySlice(array, axis, first, count, step));
    }

    @Override
    public NDArray permute(int... axes) {
        return derive((frame, array) -> Native.sdArrayPermute(array, frame.of(axes), axes.length));
    }

    @Override
    public NDArray transpose() {
        int[] axes = new int[rank()];
        Arrays.setAll(axes, axis -> axes.length - 1 - axis);
        return permute(axes);
    }

    /** The elements in C order: a view if they are dense in that order, or else a copy. One extent may be -1. */
    @Override
    public NDArray reshape(long... shape) {
        return derive((frame, array) -> Native.sdArrayReshape(array, frame.of(shape), shape.length));
    }

    @Override
    public NDArray broadcastTo(long... extents) {
        return broadcast(extents);
    }

    /** As broadcastTo, under ND4J's name. */
    public NDArray broadcast(long... shape) {
        return derive((frame, array) -> Native.sdArrayBroadcastTo(array, frame.of(shape), shape.length));
    }

    /** A dense copy in C order. */
    public NDArray dup() {
        return derive((frame, array) -> Native.sdArrayDup(array, (byte) 'c'));
    }

    /** The index of the GPU that has the elements, or -1 for the host. */
    public int device() {
        return ((ArrayHandle) open()).device;
    }

    /** A copy on that GPU, or a view if the array is there already. It needs a CUDA build. */
    public NDArray toDevice(int index) {
        if (index < 0) {
            throw new SdopsException("there is no device " + index);
        }
        return derive((frame, array) -> Native.sdArrayTo(array, index));
    }

    public NDArray toHost() {
        return derive((frame, array) -> Native.sdArrayTo(array, ArrayHandle.HOST));
    }

    @Override
    public NDArray apply(String op, Arguments arguments) {
        return Ops.evaluate(op, arguments, true, this)[0];
    }

    @Override
    public NDArray apply(String op, NDArray y) {
        return Ops.exec(op, this, y)[0];
    }

    @Override
    public NDArray apply(String op, Arguments arguments, List<NDArray> others) {
        return Ops.evaluate(op, arguments, true, withOthers(others))[0];
    }

    @Override
    public List<NDArray> applyForAll(String op, Arguments arguments, List<NDArray> others) {
        return Stream.of(Ops.evaluate(op, arguments, true, withOthers(others)))
                .filter(Objects::nonNull)
                .toList();
    }

    @Override
    public NDArray apply(String op, Number y) {
        return Operands.withNumber(this, Operands.number(op, y, dataType()), number -> apply(op, number));
    }

    /**
     * Marks this array as one whose gradient is wanted, and returns it. What is computed from it is then tracked, and
     * recorded on a tape. An op refuses to write to a tracked array, or to one that a tape still needs.
     */
    public NDArray requireGradient() {
        try (Frame frame = new Frame()) {
            handleIn(frame).requireGradient();
        }
        return this;
    }

    public boolean isTracked() {
        return ((ArrayHandle) open()).isTracked();
    }

    /** An untracked view of the same elements. */
    public NDArray detach() {
        return derive((frame, array) -> Native.sdArrayDetach(array));
    }

    /**
     * Gives each array that requires a gradient, and went into this one, the gradient of this one's sum. It frees the
     * tape.
     */
    public void backward() {
        try (Frame frame = new Frame()) {
            Frame.checkStatus(Native.sdArrayBackward(handleIn(frame).address()));
        }
    }

    /** What the last backward() gave this array. */
    public NDArray gradient() {
        return derive((frame, array) -> Native.sdArrayGradient(array));
    }

    @Override
    public List<NDArray> differentiate(List<NDArray> xs) {
        try (Frame frame = new Frame()) {
            long from = frame.of(
                    xs.stream().mapToLong(x -> x.handleIn(frame).address()).toArray());
            long to = frame.of(new long[xs.size()]);
            Frame.checkStatus(NativeFits.sdArrayDifferentiate(handleIn(frame).address(), from, xs.size(), to));
            return Arrays.stream(Frame.readLongs(to, xs.size()))
                    .mapToObj(gradient -> new NDArray(gradient, null))
                    .toList();
        }
    }

    @Override
    public NDArray hessianTimes(NDArray x, NDArray vector) {
        return derive((frame, array) -> NativeFits.sdArrayHessianTimes(
                array, x.handleIn(frame).address(), vector.handleIn(frame).address()));
    }

    @Override
    public NDArray hessian(NDArray x) {
        return derive((frame, array) ->
                NativeFits.sdArrayHessian(array, x.handleIn(frame).address()));
    }

    /** The type, the shape and the elements, with the middle of long axes left out. */
    @Override
    public String toString() {
        if (isClosed()) {
            return "NDArray (closed)";
        }
        try (Frame frame = new Frame()) {
            String elements =
                    Frame.readText(Native.elementsAsText(handleIn(frame).address()));
            return shapeInfo() + (rank() > 1 && length() > 0 ? "\n" : " ") + elements;
        }
    }

    ShapeInfo shapeInfo() {
        return ((ArrayHandle) open()).shape;
    }

    ArrayHandle handleIn(Frame frame) {
        return (ArrayHandle) enter(frame);
    }

    private interface Derivation {
        long make(Frame frame, long array);
    }

    private NDArray derive(Derivation derivation) {
        try (Frame frame = new Frame()) {
            ArrayHandle handle = handleIn(frame);
            return new NDArray(derivation.make(frame, handle.address()), handle.borrowed);
        }
    }

    private NDArray[] withOthers(List<NDArray> others) {
        List<NDArray> all = new ArrayList<>(others);
        all.add(0, this);
        return all.toArray(new NDArray[0]);
    }

    private Object writeReplace() {
        return new SerialArray(this);
    }
}
