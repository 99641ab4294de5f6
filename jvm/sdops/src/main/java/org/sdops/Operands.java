package org.sdops;

import java.math.BigInteger;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.sdops.internal.Frame;
import org.sdops.internal.Native;

/** What the methods of {@link Operand} share, since an interface cannot hide it. */
final class Operands {
    private static final List<Class<? extends Number>> WHOLE_NUMBERS = List.of(
            Integer.class,
            Long.class,
            Short.class,
            Byte.class,
            BigInteger.class,
            AtomicInteger.class,
            AtomicLong.class);

    private Operands() {}

    /** A number as an op's operand beside an array of the given type. */
    static NDArray number(String op, Number value, DataType beside) {
        boolean whole = false;
        for (Class<? extends Number> kind : WHOLE_NUMBERS) {
            whole = whole || kind.isInstance(value);
        }
        DataType type = whole ? DataType.LONG : DataType.DOUBLE;
        if (value instanceof BigInteger big && big.bitLength() >= Long.SIZE) {
            type = big.bitLength() == Long.SIZE && big.signum() > 0 ? DataType.UINT64 : DataType.DOUBLE;
        }
        long bits = type == DataType.DOUBLE ? Double.doubleToRawLongBits(value.doubleValue()) : value.longValue();
        try (Frame frame = new Frame()) {
            long hash = Ops.find(op).hash();
            return new NDArray(
                    Native.sdArrayNumberFor(hash, frame.of(new long[] {bits}), type.number, beside.number), null);
        }
    }

    /** Whether a number went in as float32 beside a 16-bit float of rank 0, and made the result float32 too. */
    static boolean widened(DataType operand, NDArray number, DataType result) {
        boolean narrow = operand == DataType.HALF || operand == DataType.BFLOAT16;
        return narrow && number.dataType() != operand && result != operand;
    }

    /** Each operand is its own T. */
    @SuppressWarnings("unchecked")
    static <T extends Operand<T>> T self(Operand<T> operand) {
        return (T) operand;
    }

    /** Applies `use` to an intermediate result, and then frees that if it is an array. */
    static <T> T consuming(T intermediate, UnaryOperator<T> use) {
        try {
            return use.apply(intermediate);
        } finally {
            if (intermediate instanceof NDArray array) {
                array.close();
            }
        }
    }
}
