package org.sdops.nd4j.internal;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.sdops.internal.Frame;
import org.sdops.internal.NativeNd4j;

/** Turns ND4J's custom ops into calls. */
public final class CustomCalls {
    /** The drop-in's table, by name. */
    private static final Map<String, Integer> INDICES = new HashMap<>();

    static {
        for (int index = 0; NativeNd4j.dropInName(index) != 0; index++) {
            INDICES.put(Frame.readText(NativeNd4j.dropInName(index)), index);
        }
    }

    private CustomCalls() {}

    public static Set<String> dropInNames() {
        return INDICES.keySet();
    }

    /** The op's place in the drop-in's table, or -1. */
    public static int dropInIndexOf(String name) {
        return INDICES.getOrDefault(name, -1);
    }

    /** A null context stands for the op's own arrays and arguments. */
    public static Call of(CustomOp op, OpContext context) {
        if (context == null) {
            return of(
                    op,
                    op.inputArguments(),
                    op.outputArguments(),
                    op.tArgs(),
                    op.iArgs(),
                    op.bArgs(),
                    List.of(op.dArgs()));
        }
        double[] t = context.getTArguments().stream()
                .mapToDouble(Double::doubleValue)
                .toArray();
        long[] i = context.getIArguments().stream().mapToLong(Long::longValue).toArray();
        boolean[] b = new boolean[context.numBArguments()];
        for (int k = 0; k < b.length; k++) {
            b[k] = context.getBArguments().get(k);
        }
        return of(op, context.getInputArrays(), context.getOutputArrays(), t, i, b, context.getDArguments());
    }

    private static Call of(
            CustomOp op,
            List<INDArray> inputs,
            List<INDArray> outputs,
            double[] t,
            long[] i,
            boolean[] b,
            List<DataType> types) {
        INDArray[] arrays = inputs.toArray(new INDArray[inputs.size() + outputs.size()]);
        for (int k = 0; k < outputs.size(); k++) {
            arrays[inputs.size() + k] = outputs.get(k);
        }
        int[] d = new int[types.size()];
        for (int k = 0; k < d.length; k++) {
            d[k] = types.get(k).toInt();
        }
        return new Call(op.opName(), null, 0, arrays, inputs.size(), t, i, b, d);
    }
}
