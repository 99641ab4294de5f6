package org.sdops.internal;

/** The inputs or the outputs of a call, as execCustomOp takes them: host pointers, device pointers and shapeInfos. */
public final class Tables {
    private final int count;
    private final long[] words;

    public Tables(int count) {
        this.count = count;
        words = new long[3 * count];
    }

    public void set(int index, long data, boolean onDevice, long shapeInfo) {
        words[onDevice ? count + index : index] = data;
        words[2 * count + index] = shapeInfo;
    }

    /** Returns execCustomOp's status. */
    public static int execute(
            Frame frame, long hash, Tables inputs, Tables outputs, double[] t, long[] i, boolean[] b, boolean inPlace) {
        long in = frame.of(inputs.words);
        long out = frame.of(outputs.words);
        return Native.execCustomOp(
                0,
                hash,
                in,
                inputs.shapesIn(in),
                inputs.count,
                out,
                outputs.shapesIn(out),
                outputs.count,
                frame.of(t),
                t.length,
                frame.of(i),
                i.length,
                frame.of(b),
                b.length,
                inPlace);
    }

    private long shapesIn(long copy) {
        return copy + 2L * count * Long.BYTES;
    }
}
