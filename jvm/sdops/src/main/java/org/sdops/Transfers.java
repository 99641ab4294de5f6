package org.sdops;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.sdops.internal.Frame;
import org.sdops.internal.Native;

/** Between Java's arrays and buffers, and native arrays. */
final class Transfers {
    /** The longest array that every JVM makes. */
    private static final int MAX_JAVA_LENGTH = Integer.MAX_VALUE - 8;

    interface Writer {
        void write(long target, long bytes);
    }

    interface Reader<A> {
        void read(A target, long source, long bytes);
    }

    private Transfers() {}

    static NDArray allocate(DataType type, long... shape) {
        try (Frame frame = new Frame()) {
            return new NDArray(Native.sdArrayAllocate(frame.of(ShapeInfo.dense(type, shape)), ArrayHandle.HOST), null);
        }
    }

    static NDArray create(DataType type, int length, long[] shape, Writer writer) {
        try (Frame frame = new Frame()) {
            NDArray array =
                    new NDArray(Native.sdArrayAllocate(shapeFor(frame, type, length, shape), ArrayHandle.HOST), null);
            writer.write(array.handleIn(frame).data, (long) length * type.width());
            return array;
        }
    }

    /** A dense shapeInfo that has exactly this many elements. */
    private static long shapeFor(Frame frame, DataType type, long length, long[] shape) {
        long[] words = ShapeInfo.dense(type, shape.length == 0 ? new long[] {length} : shape);
        double needed = 1;
        for (int axis = 1; axis <= words[0]; axis++) {
            needed *= words[axis];
        }
        if (needed != length) {
            throw new SdopsException("the shape " + Arrays.toString(shape) + " does not fit " + length + " values");
        }
        return frame.of(words);
    }

    static DataType typeOf(Buffer buffer) {
        if (buffer instanceof DoubleBuffer doubles) {
            return inOrder(DataType.DOUBLE, doubles.order());
        } else if (buffer instanceof FloatBuffer floats) {
            return inOrder(DataType.FLOAT, floats.order());
        } else if (buffer instanceof LongBuffer longs) {
            return inOrder(DataType.LONG, longs.order());
        } else if (buffer instanceof IntBuffer ints) {
            return inOrder(DataType.INT, ints.order());
        } else if (buffer instanceof ShortBuffer shorts) {
            return inOrder(DataType.SHORT, shorts.order());
        } else if (buffer instanceof ByteBuffer) {
            return DataType.BYTE;
        }
        throw new SdopsException("a " + buffer.getClass().getSimpleName() + " does not hold numbers");
    }

    private static DataType inOrder(DataType type, ByteOrder order) {
        if (type.width() > 1 && order != ByteOrder.nativeOrder()) {
            throw new SdopsException("the buffer is " + order + ", but must have the native byte order");
        }
        return type;
    }

    static NDArray wrap(Buffer buffer, DataType type, long[] shape) {
        if (!buffer.isDirect() || buffer.isReadOnly()) {
            throw new SdopsException("only a direct buffer that can be written can be wrapped");
        }
        Buffer remaining = buffer.slice();
        int length = remaining.capacity();
        if (buffer instanceof ByteBuffer bytes) {
            if (length % inOrder(type, bytes.order()).width() != 0) {
                throw new SdopsException(length + " bytes are no whole number of " + type + " values");
            }
            length /= type.width();
        }
        try (Frame frame = new Frame()) {
            return new NDArray(
                    Native.sdArrayWrap(
                            Native.addressOf(remaining), shapeFor(frame, type, length, shape), ArrayHandle.HOST),
                    remaining);
        }
    }

    static <A> A read(NDArray array, DataType type, IntFunction<A> allocate, Reader<A> reader) {
        return read(array, type, allocate.apply(javaLength(array.length())), reader);
    }

    /** The elements in C order, as they lie in memory. */
    static byte[] bytesOf(NDArray array) {
        return read(
                array,
                array.dataType(),
                new byte[javaLength(array.length() * array.dataType().width())],
                Native::copy);
    }

    @SuppressWarnings("try")
    private static <A> A read(NDArray array, DataType type, A target, Reader<A> reader) {
        try (Scope scope = Scope.open();
                Frame frame = new Frame()) {
            NDArray dense = array.isTracked() ? array.detach() : array;
            dense = dense.device() == ArrayHandle.HOST ? dense : dense.toHost();
            ShapeInfo shape = dense.shapeInfo();
            // A bool's byte may be anything, which a boolean's may not.
            if (shape.length() > 0
                    && (shape.type() != type || type == DataType.BOOL || !shape.contiguous() || shape.order() != 'c')) {
                NDArray values = type == DataType.BOOL ? dense.neq(0) : dense;
                dense = allocate(type, shape.extents()).assign(values);
            }
            reader.read(target, dense.handleIn(frame).data, shape.length() * type.width());
            return target;
        }
    }

    static int javaLength(long length) {
        if (length > MAX_JAVA_LENGTH) {
            throw new SdopsException("a Java array holds at most " + MAX_JAVA_LENGTH + " elements, not " + length);
        }
        return (int) length;
    }

    /** The rows of a matrix, from its elements in a Java array. */
    static <A> A[] rows(ShapeInfo shape, Supplier<A> elements, IntFunction<A[]> outer, IntFunction<A> inner) {
        if (shape.extents().length != 2) {
            throw new SdopsException(shape + " is no matrix; reshape it to two axes first");
        }
        A all = elements.get();
        A[] rows = outer.apply(javaLength(shape.extents()[0]));
        int columns = javaLength(shape.extents()[1]);
        for (int row = 0; row < rows.length; row++) {
            rows[row] = inner.apply(columns);
            System.arraycopy(all, row * columns, rows[row], 0, columns);
        }
        return rows;
    }
}
