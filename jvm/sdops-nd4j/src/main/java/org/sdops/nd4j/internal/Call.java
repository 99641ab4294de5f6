package org.sdops.nd4j.internal;

import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.function.ToLongFunction;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.sdops.internal.Frame;

/**
 * One of ND4J's calls as the native library takes it.
 *
 * @param family null for a custom op
 * @param number a legacy op's number
 * @param arrays the inputs, and then the outputs
 */
public record Call(
        String name,
        Family family,
        int number,
        INDArray[] arrays,
        int inputCount,
        double[] t,
        long[] i,
        boolean[] b,
        int[] d) {
    /** What is done with a call's table of arrays and its SdArguments, both in the frame. */
    @FunctionalInterface
    public interface Use<T> {
        T apply(Frame frame, long table, long lists);
    }

    public int outputCount() {
        return arrays.length - inputCount;
    }

    public Call withoutOutputs() {
        return withArrays(Arrays.copyOf(arrays, inputCount), inputCount);
    }

    public Call named(String otherName) {
        return new Call(otherName, family, number, arrays, inputCount, t, i, b, d);
    }

    public Call withArrays(INDArray[] otherArrays, int otherInputCount) {
        return new Call(name, family, number, otherArrays, otherInputCount, t, i, b, d);
    }

    public Call withT(double... otherT) {
        return new Call(name, family, number, arrays, inputCount, otherT, i, b, d);
    }

    public Call withI(long... otherI) {
        return new Call(name, family, number, arrays, inputCount, t, otherI, b, d);
    }

    public Call withB(boolean... otherB) {
        return new Call(name, family, number, arrays, inputCount, t, i, otherB, d);
    }

    public Call withD(int... otherD) {
        return new Call(name, family, number, arrays, inputCount, t, i, b, otherD);
    }

    /** `addressOf` gives the first element of an array that is not empty. */
    public <T> T inFrame(ToLongFunction<INDArray> addressOf, Use<T> use) {
        try (Frame frame = new Frame()) {
            long[] words = new long[2 * arrays.length];
            for (int k = 0; k < arrays.length; k++) {
                words[2 * k] = arrays[k].isEmpty() ? 0 : addressOf.applyAsLong(arrays[k]);
                words[2 * k + 1] = frame.of(arrays[k].shapeInfoJava());
            }
            return use.apply(frame, frame.of(words), frame.argumentsOf(t, i, b, d));
        } finally {
            Reference.reachabilityFence(arrays);
        }
    }
}
