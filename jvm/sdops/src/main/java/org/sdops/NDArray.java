package org.sdops;

import java.io.Serializable;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.sdops.internal.Frame;
import org.sdops.internal.Native;

/**
 * A typed, strided window on native memory. Views share its elements, and the memory is freed with the last of them.
 * Negative axes count from the end. The methods that end in i work in place and return this array.
 */
public final class NDArray extends Resource implements Operand<NDArray>, Serializable {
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

    /** All elements in C order, cast as by castTo. */
    public double[] toDoubleVector() {
        return Transfers.read(this, DataType.DOUBLE, double[]::new, Native::copy);
    }

    public float[] toFloatVector() {
        return Transfers.read(this, DataType.FLOAT, float[]::new, Native::copy);
    }

    public long[] toLongVector() {
        return Transfers.read(this, DataType.LONG, long[]::new, Native::copy);
    }

    public int[] toIntVector() {
        return Transfers.read(this, DataType.INT, int[]::new, Native::copy);
    }

    public boolean[] toBooleanVector() {
        return Transfers.read(this, DataType.BOOL, boolean[]::new, Native::copy);
    }

    /** The element with an index for each axis, or with one index in C order. An array of one element needs none. */
    public double getDouble(long... indices) {
        try (NDArray element = element(indices)) {
            return element.toDoubleVector()[0];
        }
    }

    public long getLong(long... indices) {
        try (NDArray element = element(indices)) {
            return element.toLongVector()[0];
        }
    }

    public NDArray putScalar(long[] indices, Number value) {
        try (NDArray element = element(indices)) {
            element.assign(value);
        }
        return this;
    }

    /** A view of count elements along the axis, from index first, step apart. A negative step walks backwards. */
    public NDArray slice(int axis, long first, long count, long step) {
        return derive((frame, array) -> Native.sdArraySlice(array, axis, first, count, step));
    }

    @Override
    public NDArray stridedSlice(long[] begin, long[] end, long[] steps) {
        return Ops.evaluate("strided_slice", Arguments.ranges(begin, end, steps), true, this)[0];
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
        long[] extents = shapeInfo().completed(shape);
        return derive((frame, array) -> Native.sdArrayReshape(array, frame.of(extents), extents.length));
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
        return Ops.exec(op, arguments, this)[0];
    }

    @Override
    public NDArray apply(String op, NDArray y) {
        return Ops.exec(op, this, y)[0];
    }

    @Override
    public NDArray apply(String op, Arguments arguments, List<NDArray> others) {
        NDArray[] inputs = Stream.concat(Stream.of(this), others.stream()).toArray(NDArray[]::new);
        return Ops.exec(op, arguments, inputs)[0];
    }

    @Override
    public List<NDArray> applyForAll(String op, Arguments arguments) {
        return List.of(Ops.evaluate(op, arguments, true, this));
    }

    @Override
    public NDArray apply(String op, Number y) {
        try (NDArray number = Transfers.number(op, y, dataType())) {
            NDArray result = apply(op, number);
            if (!Transfers.widened(dataType(), number, result.dataType())) {
                return result;
            }
            try (result) {
                return result.castTo(dataType());
            }
        }
    }

    /** Into a given array, which is returned. */
    public NDArray add(NDArray y, NDArray result) {
        return applyInto("add", y, result);
    }

    public NDArray sub(NDArray y, NDArray result) {
        return applyInto("subtract", y, result);
    }

    public NDArray mul(NDArray y, NDArray result) {
        return applyInto("multiply", y, result);
    }

    public NDArray div(NDArray y, NDArray result) {
        return applyInto("divide", y, result);
    }

    public NDArray pow(NDArray y, NDArray result) {
        return applyInto("Pow", y, result);
    }

    public NDArray addi(NDArray y) {
        return applyInPlace("add", y);
    }

    public NDArray addi(Number y) {
        return applyInPlace("add", y);
    }

    public NDArray subi(NDArray y) {
        return applyInPlace("subtract", y);
    }

    public NDArray subi(Number y) {
        return applyInPlace("subtract", y);
    }

    public NDArray muli(NDArray y) {
        return applyInPlace("multiply", y);
    }

    public NDArray muli(Number y) {
        return applyInPlace("multiply", y);
    }

    public NDArray divi(NDArray y) {
        return applyInPlace("divide", y);
    }

    public NDArray divi(Number y) {
        return applyInPlace("divide", y);
    }

    public NDArray rsubi(NDArray y) {
        return applyInPlace("reversesubtract", y);
    }

    public NDArray rsubi(Number y) {
        return applyInPlace("reversesubtract", y);
    }

    public NDArray rdivi(NDArray y) {
        return applyInPlace("reversedivide", y);
    }

    public NDArray rdivi(Number y) {
        return applyInPlace("reversedivide", y);
    }

    public NDArray powi(NDArray y) {
        return applyInPlace("Pow", y);
    }

    public NDArray powi(Number y) {
        return applyInPlace("Pow", y);
    }

    /** Overwrites the elements with the values, broadcast and cast to fit. */
    public NDArray assign(NDArray values) {
        return applyInPlace("assign", values);
    }

    public NDArray assign(Number value) {
        return applyInPlace("assign", value);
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

    /** The type, the shape and the elements, with the middle of long axes left out. */
    @Override
    public String toString() {
        return isClosed() ? "NDArray (closed)" : Printer.print(this);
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

    private NDArray element(long[] given) {
        long[] indices = shapeInfo().locate(given);
        try (Scope scope = Scope.open()) {
            NDArray view = broadcast(shape());
            for (int axis = 0; axis < indices.length; axis++) {
                view = view.slice(axis, indices[axis], 1, 1);
            }
            return scope.keep(view);
        }
    }

    private NDArray applyInto(String op, NDArray y, NDArray result) {
        Ops.exec(op, Arguments.NONE, new NDArray[] {this, y}, result);
        return result;
    }

    private NDArray applyInPlace(String op, NDArray y) {
        return applyInto(op, y, this);
    }

    private NDArray applyInPlace(String op, Number y) {
        try (NDArray number = Transfers.number(op, y, dataType())) {
            return applyInPlace(op, number);
        }
    }

    private Object writeReplace() {
        return new SerialArray(this);
    }
}
