package org.sdops.nd4j;

import java.lang.ref.Reference;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.cpu.nativecpu.buffer.BaseCpuDataBuffer;
import org.sdops.internal.Frame;
import org.sdops.internal.NativeDropIn;

/**
 * One of ND4J's calls as the native library takes it, which decides whether sdops runs it.
 *
 * @param family null for a custom op
 * @param op a legacy op's number, or a custom op's index in the library's table
 * @param arrays the inputs, and then the outputs
 */
record Call(Family family, int op, INDArray[] arrays, int inputCount, double[] t, long[] i, boolean[] b, int[] d) {
    /** Whether sdops can reach every array's elements where they lie. */
    boolean isReadable() {
        for (INDArray array : arrays) {
            if (array == null || array.isCompressed() || array.isS() || array.wasClosed()) {
                return false;
            }
        }
        return true;
    }

    /** Returns false, having written nothing, if sdops declines or refuses. */
    boolean run() {
        try (Frame frame = new Frame()) {
            long[] words = new long[2 * arrays.length];
            for (int k = 0; k < arrays.length; k++) {
                words[2 * k] = addressOf(arrays[k]);
                words[2 * k + 1] = frame.of(arrays[k].shapeInfoJava());
            }
            long lists = frame.argumentsOf(t, i, b, d);
            return family == null
                    ? NativeDropIn.runCustomCall(op, frame.of(words), inputCount, arrays.length - inputCount, lists)
                    : NativeDropIn.runLegacyCall(family.ordinal(), op, frame.of(words), inputCount, lists);
        } finally {
            Reference.reachabilityFence(arrays);
        }
    }

    /** The first element. For a view, data().address() would be its parent's. */
    private static long addressOf(INDArray array) {
        return array.isEmpty()
                ? 0
                : ((BaseCpuDataBuffer) array.data())
                        .getOpaqueDataBuffer()
                        .primaryBuffer()
                        .address();
    }
}
