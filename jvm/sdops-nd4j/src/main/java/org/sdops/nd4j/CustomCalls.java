package org.sdops.nd4j;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.sdops.internal.Frame;
import org.sdops.internal.NativeDropIn;

/** Turns ND4J's custom ops into calls. */
final class CustomCalls {
    /** The library's table, by name. */
    private static final Map<String, Integer> INDICES = new HashMap<>();

    static {
        for (int index = 0; NativeDropIn.dropInName(index) != 0; index++) {
            INDICES.put(Frame.readText(NativeDropIn.dropInName(index)), index);
        }
    }

    private CustomCalls() {}

    static Set<String> names() {
        return INDICES.keySet();
    }

    /** Whether sdops takes any call of the op. */
    static boolean covers(String name) {
        return INDICES.containsKey(name);
    }

    // For an op that is covered, these give null if the call has nowhere to write.

    static Call of(CustomOp op) {
        return of(
                op, op.inputArguments(), op.outputArguments(), op.tArgs(), op.iArgs(), op.bArgs(), List.of(op.dArgs()));
    }

    static Call of(CustomOp op, OpContext context) {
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
        if (outputs.isEmpty() && !op.isInplaceCall()) {
            return null;
        }
        INDArray[] arrays = inputs.toArray(new INDArray[inputs.size() + outputs.size()]);
        for (int k = 0; k < outputs.size(); k++) {
            arrays[inputs.size() + k] = outputs.get(k);
        }
        int[] d = new int[types.size()];
        for (int k = 0; k < d.length; k++) {
            d[k] = types.get(k).toInt();
        }
        return new Call(null, INDICES.get(op.opName()), arrays, inputs.size(), t, i, b, d);
    }
}
