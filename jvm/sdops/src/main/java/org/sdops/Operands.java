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
        long hash = Ops.find(op).hash();
        return number(value, (address, type) -> Native.sdArrayNumberFor(hash, address, type, beside.number));
    }

    /** A native call that makes an SdArray from the address and the type of a number. */
    interface Conversion {
        long convert(long address, int type);
    }

    static NDArray number(Number value, Conversion conversion) {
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
            return new NDArray(conversion.convert(frame.of(new long[] {bits}), type.number), null);
        }
    }

    /** Runs an op of x and a number, which it then frees. Beside a variable, the number becomes a constant. */
    static <T extends Operand<T>> T withNumber(Operand<T> x, NDArray number, UnaryOperator<T> op) {
        try (number) {
            DataType type = x.dataType();
            T result = op.apply(
                    asOwn(x instanceof Variable variable ? variable.graph().constant("", number) : number));
            // A number that went in as float32 beside a 16-bit float of rank 0 must not widen the result.
            boolean narrow = type == DataType.HALF || type == DataType.BFLOAT16;
            boolean widened = narrow && number.dataType() != type && result.dataType() != type;
            return widened ? consuming(result, wide -> wide.castTo(type)) : result;
        }
    }

    /** For an operand that is known to be a T. */
    @SuppressWarnings("unchecked")
    static <T extends Operand<T>> T asOwn(Operand<?> operand) {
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
