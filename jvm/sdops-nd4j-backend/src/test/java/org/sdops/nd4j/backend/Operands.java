package org.sdops.nd4j.backend;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Seeded arrays for one case. The same words give the same elements in every layout, and in every float type.
 *
 * <pre>
 * [3,4]    distinct numbers of either sign   +[3,4]   positive ones       p[3,4]  probabilities
 * 0[3,4]   zeros and ones                    b[3,4]   bools               s[3,3]  positive definite matrices
 * f[3,4]   always in 'f' order               =2.5     a scalar            #3      an int32 scalar
 * {1,2}    an int32 vector                   {1,2}.   in the case's type  {1,2,3,4}:2  a matrix of two rows
 * L        before # or {, makes it int64     !        after an array, makes it the output too
 * </pre>
 */
final class Operands {
    /** With EMPTY, the first axis of each array of random numbers has no elements. */
    enum Layout {
        C,
        F,
        VIEW,
        EMPTY
    }

    static final List<DataType> WIDE_FLOATS = List.of(DataType.FLOAT, DataType.DOUBLE);
    static final List<DataType> FLOATS = List.of(DataType.FLOAT, DataType.DOUBLE, DataType.FLOAT16, DataType.BFLOAT16);
    static final List<DataType> INTEGERS = List.of(
            DataType.INT32,
            DataType.INT64,
            DataType.INT16,
            DataType.INT8,
            DataType.UINT8,
            DataType.UINT16,
            DataType.UINT32,
            DataType.UINT64);

    private final Random random = new Random(1);
    private final DataType type;
    private final Layout layout;

    Operands(DataType type, Layout layout) {
        this.type = type;
        this.layout = layout;
    }

    /** The types for letters between spaces: F for floats, S for the wide ones, I for integers, and B for bools. */
    static List<DataType> typesOf(String letters) {
        Map<String, List<DataType>> all =
                Map.of("F", FLOATS, "S", WIDE_FLOATS, "I", INTEGERS, "B", List.of(DataType.BOOL));
        return Stream.of(letters.split(" "))
                .flatMap(letter -> all.get(letter).stream())
                .toList();
    }

    DataType type() {
        return type;
    }

    private static double[] numbersIn(String word) {
        return Pattern.compile("-?\\d+(\\.\\d+)?")
                .matcher(word)
                .results()
                .mapToDouble(found -> Double.parseDouble(found.group()))
                .toArray();
    }

    INDArray of(String word) {
        int bracket = word.indexOf('[');
        if (bracket >= 0) {
            long[] shape = DoubleStream.of(numbersIn(word.substring(bracket)))
                    .mapToLong(n -> (long) n)
                    .toArray();
            if (layout == Layout.EMPTY && shape.length > 0) {
                shape[0] = 0;
            }
            return random(word.substring(0, bracket), shape);
        }
        DataType own = word.startsWith("=") || word.endsWith(".")
                ? type
                : word.startsWith("L") ? DataType.INT64 : DataType.INT32;
        String[] parts = word.split(":");
        double[] values = numbersIn(parts[0]);
        long rows = parts.length > 1 ? Long.parseLong(parts[1]) : 0;
        long[] shape = !word.contains("{")
                ? new long[0]
                : rows > 0 ? new long[] {rows, values.length / rows} : new long[] {values.length};
        return laidOut(own, shape, values, layout);
    }

    INDArray random(String kind, long... shape) {
        int length = (int) LongStream.of(shape).reduce(1, Math::multiplyExact);
        // Odd multiples of 1/64 up to 2 have at most 7 bits, which every float holds.
        List<Integer> order = new ArrayList<>(IntStream.range(0, 128).boxed().toList());
        Collections.shuffle(order, random);
        double[] values = new double[length];
        for (int k = 0; k < length; k++) {
            int drawn = order.get(k % 128);
            double signed = type.isFPType() ? (2 * drawn - 127) / 64.0 : drawn % 12 - (type.isSigned() ? 5 : 0);
            values[k] = switch (kind) {
                case "+" -> type.isFPType() ? (drawn + 9) / 64.0 : drawn % 9 + 1;
                case "p" -> (drawn + 16) / 160.0 - (drawn + 16) / 160.0 % (1 / 256.0);
                case "0", "b" -> drawn % 2;
                default -> type == DataType.BOOL ? drawn % 2 : signed;
            };
        }
        if (kind.equals("s")) {
            int size = (int) shape[shape.length - 1];
            for (int k = 0; k < length; k++) {
                int row = k / size % size;
                int column = k % size;
                values[k] = row == column
                        ? 2 * size + values[k]
                        : values[k + (row > column ? (column - row) * (size - 1) : 0)];
            }
        }
        return laidOut(kind.equals("b") ? DataType.BOOL : type, shape, values, kind.equals("f") ? Layout.F : layout);
    }

    /** It runs no op, so a fault in one cannot hide here. */
    private static INDArray laidOut(DataType own, long[] shape, double[] values, Layout layout) {
        if (values.length == 0) {
            return Nd4j.create(own, shape);
        }
        long[] strides = Nd4j.getStrides(shape, layout == Layout.F ? 'f' : 'c');
        boolean hasGaps = layout == Layout.VIEW && shape.length > 0;
        if (hasGaps) {
            long step = 2;
            for (int axis = shape.length - 1; axis >= 0; axis--) {
                strides[axis] = step;
                step = step * shape[axis] + 1;
            }
        }
        long first = hasGaps ? 3 : 0;
        DataBuffer buffer = Nd4j.createBuffer(own, first + (hasGaps ? strides[0] * shape[0] : values.length), true);
        for (int k = 0; k < values.length; k++) {
            long place = first;
            for (int axis = shape.length - 1, rest = k; axis >= 0; rest /= (int) shape[axis--]) {
                place += rest % shape[axis] * strides[axis];
            }
            buffer.put(place, values[k]);
        }
        return Nd4j.create(buffer, shape, strides, first, layout == Layout.F ? 'f' : 'c', own);
    }
}
