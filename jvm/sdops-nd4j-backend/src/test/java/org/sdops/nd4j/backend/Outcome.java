package org.sdops.nd4j.backend;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;

/** What a case gave: its arrays, or else why it failed. */
record Outcome(List<Values> arrays, String failure) implements Serializable {
    /** An array's elements in C order. Integers of 64 bits are kept whole. */
    record Values(DataType type, long[] shape, double[] reals, long[] integers) implements Serializable {
        static Values of(INDArray array) {
            int length = (int) array.length();
            double[] reals = new double[length];
            long[] integers = new long[array.isR() ? 0 : length];
            for (int k = 0; k < length; k++) {
                long[] place = array.rank() == 0 ? new long[0] : Shape.ind2subC(array.shape(), k);
                long offset = array.rank() == 0 ? 0 : Shape.getOffset(array.shapeInfoJava(), place);
                reals[k] = array.data().getDouble(offset);
                if (!array.isR()) {
                    integers[k] = array.data().getLong(offset);
                }
            }
            return new Values(array.dataType(), array.shape(), reals, integers);
        }

        String heading() {
            return type + Arrays.toString(shape);
        }
    }

    static Outcome failed(String reason) {
        return new Outcome(null, reason);
    }

    static Outcome of(Supplier<List<INDArray>> work) {
        Nd4j.getRandom().setSeed(12_345);
        try {
            return new Outcome(work.get().stream().map(Values::of).toList(), null);
        } catch (RuntimeException refusal) {
            return failed(refusal.toString());
        }
    }

    /**
     * How this differs from stock's outcome, or null. The values are compared with those of `exact`, within the
     * tolerance times their size or times 1.
     */
    String differenceFrom(Outcome stock, Outcome exact, double tolerance) {
        if (failure != null) {
            return failure;
        }
        if (!headings().equals(stock.headings())) {
            return "gives " + headings() + ", and stock " + stock.headings();
        }
        for (int k = 0; k < arrays.size(); k++) {
            Values own = arrays.get(k);
            Values wanted = exact.arrays.get(k);
            for (int e = 0; e < own.reals.length; e++) {
                double x = own.reals[e];
                double y = wanted.reals[e];
                boolean agrees = own.integers.length > 0 && wanted.integers.length > 0
                        ? own.integers[e] == wanted.integers[e]
                        : Double.compare(x, y) == 0
                                || Math.abs(x - y) <= tolerance * Math.max(1, Math.abs(y)) && Double.isFinite(y);
                if (!agrees) {
                    return "output " + k + " has " + x + " at " + e + ", and stock's " + y;
                }
            }
        }
        return null;
    }

    private List<String> headings() {
        return arrays.stream().map(Values::heading).toList();
    }
}
